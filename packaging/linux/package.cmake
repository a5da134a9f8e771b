include(packaging/archive.cmake)
install(TARGETS meshkiln DESTINATION . COMPONENT dist)
install(FILES /usr/share/doc/libc6/copyright DESTINATION licenses RENAME glibc.txt COMPONENT dist)
install(FILES /usr/share/doc/libstdc++6/copyright DESTINATION licenses RENAME gcc-runtime.txt COMPONENT dist)
install(FILES /usr/share/common-licenses/LGPL-2.1 /usr/share/common-licenses/Apache-2.0 DESTINATION licenses
        COMPONENT dist)
meshkiln_archive(tar.gz meshkiln)
