include(packaging/archive.cmake)
enable_language(RC)
configure_file(packaging/windows/meshkiln.rc.in meshkiln.rc @ONLY)
target_sources(meshkiln PRIVATE cli/platform_borrowed.c ${PROJECT_BINARY_DIR}/meshkiln.rc)
target_include_directories(meshkiln PRIVATE src)
# GCC would check formats against Microsoft's printf, which is not the one in use.
foreach(target meshkiln meshkiln_objects)
  target_compile_options(${target} PRIVATE -Wno-format)
endforeach()

# The DLL exports what the headers mark, from a list, so that the program can share its objects and export nothing.
file(GLOB public_headers CONFIGURE_DEPENDS include/meshkiln/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(exports "")
foreach(header IN LISTS public_headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nMK_API [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[\n *]" "\n")
  string(APPEND exports ${declarations})
endforeach()
file(CONFIGURE OUTPUT meshkiln.def CONTENT "EXPORTS${exports}\n")
target_sources(meshkiln_shared PRIVATE ${PROJECT_BINARY_DIR}/meshkiln.def)
set_target_properties(meshkiln_shared PROPERTIES LINK_OPTIONS "")
target_compile_options(meshkiln_objects PRIVATE -Wno-attributes)

# Microsoft's names, so that Visual Studio and MinGW both find the import library.
set_target_properties(meshkiln_shared PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)

install(TARGETS meshkiln DESTINATION . COMPONENT dist)
install(TARGETS meshkiln_shared DESTINATION lib COMPONENT dist)
install(DIRECTORY include examples DESTINATION . COMPONENT dist)
install(FILES /usr/share/doc/mingw-w64-common/copyright DESTINATION licenses RENAME mingw-w64.txt COMPONENT dist)
meshkiln_archive(zip meshkiln meshkiln_shared)
