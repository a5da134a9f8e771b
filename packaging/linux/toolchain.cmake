# A static program for any x64 Linux. It holds glibc, whose allocator and memcpy keep it as fast as the usual build.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER x86_64-linux-gnu-g++)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-pie -s -Wl,--gc-sections")

set(MESHKILN_BUNDLED linux-x64)
set(MESHKILN_BUNDLE_ICONV ON)
