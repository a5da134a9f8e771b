# WebAssembly with SIMD, by Debian's Emscripten. Everything is compiled for threads, and so only once: the linker
# takes the same objects into a module that has none.
include(/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mnontrapping-fptoint -msign-ext -pthread")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fexceptions")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# CMake would warn that there are no shared libraries here.
set(CMAKE_SUPPRESS_DEVELOPER_WARNINGS ON CACHE INTERNAL "")

set(MESHKILN_PLATFORM wasm CACHE STRING "")
set(MESHKILN_BUNDLED wasm)
set(MESHKILN_BUNDLE_ICONV ON)
