# Read by llama.cpp's own project, to build only what Deskhand loads.

# The binding forces this on and never loads it. It is half of the compile.
set(LLAMA_BUILD_COMMON OFF CACHE BOOL "" FORCE)

# GCC before 12.4 miscompiles ggml's AMX code. Deskhand avoids that code in any build that has it,
# at the price of repacked weights (deskhand_models/local/weights.py). This build keeps them.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mno-amx-int8 DESKHAND_KNOWS_AMX)
if(DESKHAND_KNOWS_AMX)
    add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-mno-amx-int8>)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/llama-prefetch.cmake")
