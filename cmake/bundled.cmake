# Stands in for dependencies.cmake when a toolchain file sets MESHKILN_BUNDLED to its platform's name. Builds
# packaging/dependencies with that toolchain, once for each recipe, compiler and set of flags, and keeps the result
# in $MESHKILN_DIST_CACHE or build/dist-cache. Sets meshkiln_dependencies, and bundled_prefix, which has licenses/.
set(dist_cache ${PROJECT_SOURCE_DIR}/build/dist-cache)
if(DEFINED ENV{MESHKILN_DIST_CACHE})
  file(REAL_PATH $ENV{MESHKILN_DIST_CACHE} dist_cache BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
# zlib comes from the next suite because not every mirror holds the source of Debian 12's.
set(source_packages draco imath jansson libdeflate libpng1.6 lz4 meshoptimizer musl openexr utf8proc zlib/trixie)

set(recipe ${PROJECT_SOURCE_DIR}/packaging/dependencies)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe}/CMakeLists.txt)
file(SHA1 ${recipe}/CMakeLists.txt key)
string(SHA1 key "${key} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${MESHKILN_BUNDLE_ICONV}")
string(SUBSTRING ${key} 0 8 key)
set(bundled_prefix ${dist_cache}/${MESHKILN_BUNDLED}-${key})

function(build_bundled)
  set(work ${dist_cache}/${MESHKILN_BUNDLED}-work)
  file(LOCK ${work}.lock GUARD FUNCTION)
  if(EXISTS ${bundled_prefix})
    return()
  endif()
  file(REMOVE_RECURSE ${work})
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-sources ${dist_cache}/sources ${source_packages}
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -S ${recipe} -B ${work} -G Ninja --log-level=WARNING --no-warn-unused-cli --toolchain
            ${CMAKE_TOOLCHAIN_FILE} --install-prefix ${work}/prefix -DSOURCES=${dist_cache}/sources
            -DCMAKE_C_FLAGS=${CMAKE_C_FLAGS} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -DCMAKE_INSTALL_MESSAGE=NEVER
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${work} --target install COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${work}/prefix ${bundled_prefix})
  file(REMOVE_RECURSE ${work})
endfunction()
build_bundled()

find_package(Threads REQUIRED)
add_library(bundled STATIC IMPORTED GLOBAL)
set_target_properties(
  bundled PROPERTIES IMPORTED_LOCATION ${bundled_prefix}/lib/libbundled.a IMPORTED_LINK_INTERFACE_LANGUAGES CXX
                     INTERFACE_INCLUDE_DIRECTORIES ${bundled_prefix}/include
                     INTERFACE_COMPILE_DEFINITIONS UTF8PROC_STATIC)
add_library(PkgConfig::jansson ALIAS bundled)
set(meshkiln_dependencies bundled Threads::Threads)
