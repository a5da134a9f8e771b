# meshkiln_archive(EXTENSION TARGET...) defines `dist`, which packs the component of that name, with the documents
# and every licence, as build/dist/meshkiln-VERSION-PLATFORM.EXTENSION, and the Blender add-on with its program.
function(meshkiln_archive extension)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dist)
  install(FILES README.md LICENSE DESTINATION .)
  install(DIRECTORY docs integrations ${bundled_prefix}/licenses DESTINATION . PATTERN __pycache__ EXCLUDE)

  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION licenses)
  install(FILES /usr/share/doc/libstdc++6/copyright DESTINATION licenses RENAME gcc-runtime.txt)

  set(name meshkiln-${PROJECT_VERSION}-${MESHKILN_BUNDLED})
  set(folder ${PROJECT_BINARY_DIR}/../dist)
  if(extension STREQUAL zip)
    set(packing cf ${folder}/${name}.zip --format=zip)
  else()
    set(packing czf ${folder}/${name}.${extension})
  endif()
  add_custom_target(
    dist
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}
    COMMAND ${CMAKE_COMMAND} --install . --component dist --prefix ${name} > install.log
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_COMMAND} -E tar ${packing} ${name}
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/blender/pack ${name} ${folder}
    DEPENDS ${ARGN})
endfunction()
