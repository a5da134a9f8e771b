# libmeshkiln, compiled once and linked as meshkiln::static and meshkiln::meshkiln (shared).
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/platform/[^/]+/[^/]+$")
file(GLOB platform_sources CONFIGURE_DEPENDS src/platform/*.c src/platform/${MESHKILN_PLATFORM}/*.c)
set_source_files_properties(${platform_sources} PROPERTIES COMPILE_DEFINITIONS "${system_definitions}")
list(APPEND library_sources ${platform_sources})
# On a damaged picture, stb_image overflows its arithmetic and reads palette entries that it never set.
set_source_files_properties(src/image/stb.c PROPERTIES COMPILE_OPTIONS
                            "-fwrapv;-ftrivial-auto-var-init=pattern;-fno-sanitize=float-cast-overflow")
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} engines/* preview/*)
list(FILTER embedded_files EXCLUDE REGEX "__pycache__")
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}" -DOUTPUT=embedded.c -P
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_files} cmake/embed.cmake
  VERBATIM)

add_library(meshkiln_objects OBJECT ${library_sources} embedded.c)
target_include_directories(meshkiln_objects PRIVATE include src)
target_link_libraries(meshkiln_objects PRIVATE ${meshkiln_dependencies})
target_compile_options(meshkiln_objects PRIVATE -fno-semantic-interposition)
set_target_properties(meshkiln_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                                  CXX_VISIBILITY_PRESET hidden)

add_library(meshkiln_static STATIC $<TARGET_OBJECTS:meshkiln_objects>)
add_library(meshkiln_shared SHARED $<TARGET_OBJECTS:meshkiln_objects>)
foreach(library meshkiln_static meshkiln_shared)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${meshkiln_dependencies} m)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME meshkiln)
endforeach()
# The C++ runtime's templates would be exported too.
target_link_options(meshkiln_shared PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(meshkiln_shared PROPERTIES EXPORT_NAME meshkiln VERSION ${PROJECT_VERSION}
                                                 SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(meshkiln_static PROPERTIES EXPORT_NAME static)
add_library(meshkiln::meshkiln ALIAS meshkiln_shared)
add_library(meshkiln::static ALIAS meshkiln_static)
