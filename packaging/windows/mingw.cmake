# The toolchain file for llama.cpp on Windows: MinGW-w64's GCC, there or on Debian.

if(CMAKE_HOST_WIN32)
    set(CMAKE_C_COMPILER gcc)
    set(CMAKE_CXX_COMPILER g++)
else()
    set(CMAKE_SYSTEM_NAME Windows)
    set(CMAKE_SYSTEM_PROCESSOR AMD64)
    set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
    set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
endif()

# GCC spills AVX registers as if Windows aligned the stack to 32 bytes, which it does not (GCC bug
# 54412). So the assembler turns every aligned move into an unaligned one.
set(flags "-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj")
set(CMAKE_C_FLAGS_INIT "${flags} -include \"${CMAKE_CURRENT_LIST_DIR}/mingw.h\"")
set(CMAKE_CXX_FLAGS_INIT "${flags}")

# With the run time inside each library, no other program's libstdc++ can be loaded in its place.
# It is not exported, or the next library would get it twice.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-s -static -Wl,--exclude-libs,ALL")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT}")
