cmake_minimum_required(VERSION 3.21)
file(STRINGS include/meshkiln/core.h version REGEX "define MK_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(meshkiln VERSION ${version} DESCRIPTION "Bakes mesh animation into textures" LANGUAGES C CXX)

option(MESHKILN_TESTS "Build the tests, examples, demo and benchmarks" OFF)
option(MESHKILN_WERROR "Treat warnings as errors" OFF)
set(MESHKILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_C_FLAGS_RELEASE "-O2")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)

# Fused multiply-adds would make results depend on the instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wvla
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# GCC 12's straight-line vectoriser drops the rounding from a pair of (double)(float) conversions.
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration>)
if(MESHKILN_WERROR)
  add_compile_options(-Werror)
endif()
if(MESHKILN_SANITIZE)
  add_compile_options(-O1 -fsanitize=${MESHKILN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MESHKILN_SANITIZE})
endif()

# Only the platform's files, the tests and the benchmarks see more of the C library than C11 has.
set(MESHKILN_PLATFORM posix CACHE STRING "Picks src/platform/NAME/ and cli/platform_NAME.c")
set(system_definitions _GNU_SOURCE _FILE_OFFSET_BITS=64)

include(GNUInstallDirs)
if(MESHKILN_BUNDLED)
  include(cmake/bundled.cmake)
else()
  include(cmake/dependencies.cmake)
endif()
include(cmake/library.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/cli/platform_[^/]+$")
add_executable(meshkiln ${cli_sources} cli/platform_${MESHKILN_PLATFORM}.c)
set_source_files_properties(cli/platform_${MESHKILN_PLATFORM}.c PROPERTIES COMPILE_DEFINITIONS "${system_definitions}")
target_link_libraries(meshkiln PRIVATE meshkiln::static PkgConfig::jansson)

if(MESHKILN_BUNDLED)
  # Each platform's folder in packaging/ defines the target `dist`, which writes its archive.
  cmake_path(REPLACE_FILENAME CMAKE_TOOLCHAIN_FILE package.cmake OUTPUT_VARIABLE package_file)
  include(${package_file})
elseif(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/programs.cmake)
endif()
if(MESHKILN_TESTS)
  include(cmake/tests.cmake)
  include(cmake/fuzz.cmake)
endif()
