# Links the program twice, and packs both with npm/ as build/dist/meshkiln-VERSION.tgz. `meshkiln` is the command,
# on threads. `memory` serves the API on one thread, as a page may have no shared memory.

set(imports ${CMAKE_CURRENT_LIST_DIR}/imports.js)

# Starting emcc takes as long as compiling most files, so C goes straight to its compiler, with the flags that it adds.
execute_process(COMMAND ${CMAKE_C_COMPILER} --cflags -pthread -msimd128 OUTPUT_VARIABLE emcc_flags
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE <CMAKE_C_COMPILER> "clang-14 ${emcc_flags}" CMAKE_C_COMPILE_OBJECT "${CMAKE_C_COMPILE_OBJECT}")
target_compile_options(meshkiln_objects PRIVATE -Wno-unused-command-line-argument)

target_sources(meshkiln_objects PRIVATE src/platform/posix/text.c)
set_source_files_properties(src/platform/posix/text.c PROPERTIES COMPILE_DEFINITIONS "${system_definitions}")
set_target_properties(meshkiln_objects PROPERTIES POSITION_INDEPENDENT_CODE OFF)
# Emscripten makes an archive of this too, whose name would clash.
set_target_properties(meshkiln_shared PROPERTIES OUTPUT_NAME unused)

target_sources(meshkiln PRIVATE cli/platform_borrowed.c)
add_executable(memory cli/platform_wasm_progress.c
                      "$<FILTER:$<TARGET_OBJECTS:meshkiln>,EXCLUDE,/terminal[.]c[.]o$>")
target_link_libraries(memory PRIVATE meshkiln::static)
foreach(target meshkiln memory)
  target_include_directories(${target} PRIVATE src)
  # At -O1 the linker leaves out Binaryen, which takes long to gain little. Debian's Emscripten needs NODE_PATH.
  target_link_options(${target} PRIVATE -O1 --js-library=${imports} -sMODULARIZE -sEXPORT_NAME=start
                      -sFILESYSTEM=0
                      -sEXIT_RUNTIME -sASSERTIONS=0 -sTOTAL_STACK=8MB -sABORTING_MALLOC=0 -sEXPORTED_FUNCTIONS=_main,_malloc)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${imports}
                                             CXX_LINKER_LAUNCHER "env;NODE_PATH=/usr/share/nodejs")
endforeach()

# Pages cost nothing until they are touched, and threads never see the memory change its size.
target_link_options(meshkiln PRIVATE -sENVIRONMENT=node -sPROXY_TO_PTHREAD -sINITIAL_MEMORY=4095MB
                    -sDEFAULT_PTHREAD_STACK_SIZE=4MB -sNODEJS_CATCH_EXIT=0 -sNODEJS_CATCH_REJECTION=0)
target_link_options(memory PRIVATE -sUSE_PTHREADS=0 -sENVIRONMENT=web -sEXPORT_ES6 -sUSE_ES6_IMPORT_META=0
                    -sINITIAL_MEMORY=32MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4095MB)
set_target_properties(memory PROPERTIES SUFFIX .mjs)

add_custom_target(
  dist
  COMMAND node ${PROJECT_SOURCE_DIR}/packaging/npm/assemble.js ${PROJECT_BINARY_DIR} ${PROJECT_VERSION}
          ${bundled_prefix}/licenses
  COMMAND ${CMAKE_COMMAND} -E make_directory ../dist
  COMMAND ${CMAKE_COMMAND} -E tar czf ../dist/meshkiln-${PROJECT_VERSION}.tgz package
  DEPENDS meshkiln memory)
