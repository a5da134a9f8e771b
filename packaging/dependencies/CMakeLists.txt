# The parts of meshkiln's dependencies that it calls, as one static library for any toolchain. cmake/bundled.cmake
# runs this. SOURCES holds Debian's source packages; the headers that their own builds would generate are taken
# from the -dev packages, as none depends on the platform. Installs include/, lib/ and licenses/.
cmake_minimum_required(VERSION 3.21)
project(bundled LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -w -ffp-contract=off -ffunction-sections -fdata-sections)
add_compile_definitions(NDEBUG)

set(headers ${PROJECT_BINARY_DIR}/include)
include_directories(${headers})
add_library(bundled STATIC)
install(TARGETS bundled DESTINATION lib)
install(DIRECTORY ${headers} DESTINATION .)

# bundle(PACKAGE SOURCES glob... [EXCEPT regex] [HEADERS glob...] [INCLUDE folder...] [DEFINE name...])
function(bundle package)
  cmake_parse_arguments(PARSE_ARGV 1 the "" EXCEPT "SOURCES;HEADERS;INCLUDE;DEFINE")
  foreach(list SOURCES HEADERS INCLUDE)
    list(TRANSFORM the_${list} PREPEND ${SOURCES}/${package}/ REGEX "^[^/]")
  endforeach()
  file(GLOB sources ${the_SOURCES})
  if(the_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "(${the_EXCEPT})[^/]*$")
  endif()
  file(GLOB public_headers ${the_HEADERS} "")
  file(COPY ${public_headers} DESTINATION ${headers})
  add_library(${package} OBJECT ${sources})
  target_include_directories(${package} PRIVATE ${the_INCLUDE})
  target_compile_definitions(${package} PRIVATE ${the_DEFINE})
  target_sources(bundled PRIVATE $<TARGET_OBJECTS:${package}>)
  install(FILES ${SOURCES}/${package}/debian/copyright DESTINATION licenses RENAME ${package}.txt)
endfunction()

bundle(zlib SOURCES *.c EXCEPT "/gz|infback" HEADERS zlib.h zconf.h)
bundle(libdeflate SOURCES lib/*.c lib/x86/*.c lib/arm/*.c HEADERS libdeflate.h)
bundle(lz4 SOURCES lib/lz4.c HEADERS lib/lz4.h)
bundle(utf8proc SOURCES utf8proc.c HEADERS utf8proc.h DEFINE UTF8PROC_STATIC)
bundle(meshoptimizer SOURCES src/*.cpp HEADERS src/meshoptimizer.h)

configure_file(${SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt ${headers}/pnglibconf.h COPYONLY)
bundle(libpng1.6 SOURCES png*.c EXCEPT pngtest HEADERS png.h pngconf.h DEFINE PNG_ARM_NEON_OPT=0)

bundle(jansson SOURCES src/*.c HEADERS src/jansson.h /usr/include/jansson_config.h
       DEFINE HAVE_STDINT_H HAVE_ATOMIC_BUILTINS)
file(TOUCH ${headers}/jansson_private_config.h)

bundle(openexr SOURCES src/lib/OpenEXRCore/*.c INCLUDE ${SOURCES}/imath/src/Imath
       HEADERS src/lib/OpenEXRCore/openexr*.h /usr/include/OpenEXR/*Config.h /usr/include/Imath/ImathConfig.h
       DEFINE _FILE_OFFSET_BITS=64)
install(FILES ${SOURCES}/imath/debian/copyright DESTINATION licenses RENAME imath.txt)

# Only the decoder of meshes. Its files share heavy templates, so they compile far sooner as one.
file(STRINGS /usr/include/draco/draco_features.h features REGEX "define .*_SUPPORTED")
list(FILTER features EXCLUDE REGEX "TRANSCODER|POINT_CLOUD")
list(JOIN features "\n" features)
file(WRITE ${headers}/draco/draco_features.h "${features}\n")
file(COPY ${SOURCES}/draco/src/draco DESTINATION ${headers} FILES_MATCHING PATTERN *.h)
set(draco_sources attributes/* core/* metadata/* compression/decode compression/*/*_decod* mesh/*corner_table
                  mesh/mesh mesh/mesh_misc_functions point_cloud/point_cloud)
list(TRANSFORM draco_sources REPLACE ".+" "src/draco/\\0.cc")
bundle(draco SOURCES ${draco_sources}
       EXCEPT "_test|kd_tree|point_cloud_sequential|cycle_timer|metadata_encoder|structural|property_table")
set_target_properties(draco PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Header only: meshkiln compiles it.
file(COPY /usr/include/stb/stb_image.h DESTINATION ${headers}/stb)
install(FILES /usr/share/doc/libstb-dev/copyright DESTINATION licenses RENAME stb.txt)

# For a C library whose iconv would load modules at run time. Two code pages gain the names that Windows uses.
if(MESHKILN_BUNDLE_ICONV)
  file(READ ${SOURCES}/musl/src/locale/iconv.c code)
  string(REPLACE [["shiftjis\0]] [["cp932\0shiftjis\0]] code "${code}")
  string(REPLACE [["gbk\0]] [["cp936\0gbk\0]] code "${code}")
  file(WRITE ${PROJECT_BINARY_DIR}/iconv.c "${code}")
  bundle(musl SOURCES ${PROJECT_BINARY_DIR}/iconv.c src/locale/iconv_close.c
         INCLUDE ${PROJECT_SOURCE_DIR}/iconv src/locale)
endif()
