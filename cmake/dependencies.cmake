# Sets meshkiln_dependencies to the targets that the library links. Also read by the installed package.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(meshoptimizer REQUIRED)
set(meshkiln_dependencies meshoptimizer::meshoptimizer Threads::Threads)
# OpenEXR's own CMake package complains on Debian 12 unless its Python bindings are installed too.
foreach(package OpenEXR jansson libdeflate liblz4 zlib libpng libutf8proc draco)
  pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
  list(APPEND meshkiln_dependencies PkgConfig::${package})
endforeach()

# Only OpenEXR's C core is used, and loading the rest would slow every start.
list(FILTER OpenEXR_LINK_LIBRARIES INCLUDE REGEX "OpenEXRCore")
set_target_properties(PkgConfig::OpenEXR PROPERTIES INTERFACE_LINK_LIBRARIES "${OpenEXR_LINK_LIBRARIES}")
