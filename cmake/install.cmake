# `cmake --install` and CPack. Everything installed can be moved to another prefix.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/meshkiln)

install(TARGETS meshkiln)
install(DIRECTORY include/meshkiln TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY integrations DESTINATION ${CMAKE_INSTALL_DATADIR}/meshkiln PATTERN __pycache__ EXCLUDE)
foreach(kind shared static)
  install(TARGETS meshkiln_${kind} EXPORT meshkiln-${kind})
  install(EXPORT meshkiln-${kind} NAMESPACE meshkiln:: DESTINATION ${package_folder})
endforeach()
write_basic_package_version_file(meshkiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/meshkiln-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/meshkiln-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
set(private_libraries ${OpenEXR_LIBRARIES})
list(FILTER private_libraries INCLUDE REGEX "OpenEXRCore")
list(APPEND private_libraries meshoptimizer ${jansson_LIBRARIES} ${libdeflate_LIBRARIES} ${libpng_LIBRARIES}
     ${liblz4_LIBRARIES} ${zlib_LIBRARIES} ${libutf8proc_LIBRARIES} ${draco_LIBRARIES} stdc++ pthread)
list(TRANSFORM private_libraries PREPEND -l)
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/meshkiln.pc.in meshkiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/meshkiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes its own manual page and completion, so they cannot fall behind its flags.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT meshkiln.1 meshkiln.bash
    COMMAND meshkiln help --manual > meshkiln.1
    COMMAND meshkiln help --completion > meshkiln.bash
    DEPENDS meshkiln)
  add_custom_target(manual ALL DEPENDS meshkiln.1 meshkiln.bash)
  install(FILES ${PROJECT_BINARY_DIR}/meshkiln.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/meshkiln.bash RENAME meshkiln
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The meshkiln authors")
set(CPACK_PACKAGE_DESCRIPTION "A library and command-line tool that evaluates, dresses, merges and bakes animated meshes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
