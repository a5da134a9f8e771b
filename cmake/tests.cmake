# One CTest test for each file, labelled with its folder under tests/.
enable_testing()
pkg_check_modules(cmocka REQUIRED QUIET IMPORTED_TARGET cmocka)
find_program(MESHKILN_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC src tests)
target_compile_definitions(test_support PRIVATE ${system_definitions})
target_link_libraries(test_support PUBLIC meshkiln::static PkgConfig::cmocka m)

function(meshkiln_test label name)
  add_test(NAME ${label}/${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} TIMEOUT 900
                       ENVIRONMENT "MESHKILN_BUILD=${PROJECT_BINARY_DIR}")
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  meshkiln_program(tests ${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  meshkiln_test(unit ${name} ${name})
endforeach()

# Programs that the scripted tests run.
file(GLOB tools CONFIGURE_DEPENDS tests/tools/*.c)
foreach(source IN LISTS tools)
  get_filename_component(name ${source} NAME_WE)
  meshkiln_program(tests ${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
endforeach()

# Recast is C++, and is used by this one test.
add_executable(build_navmesh tests/tools/build_navmesh.cpp)
target_link_libraries(build_navmesh PRIVATE meshkiln::static Recast)
set_target_properties(build_navmesh PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)

foreach(label cli external corpus)
  file(GLOB scripts CONFIGURE_DEPENDS tests/${label}/test_*.py)
  foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    meshkiln_test(${label} ${name} ${MESHKILN_PYTHON} -B -m pytest -q -rP -p no:cacheprovider ${script})
  endforeach()
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS tests/web/*.test.mjs)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  meshkiln_test(web ${name} node --test ${script})
endforeach()
