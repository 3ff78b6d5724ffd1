# Read by llama.cpp's own project, to make its x86 kernel for Q8_0 prefetch the weights.
#
# The kernel reads four rows at once, a pattern that a processor may not foresee. A few tokens then
# wait on memory several times as long as one does, and those are the batches that check a draft.
# The added lines ask for the next four rows meanwhile. They change no result.
set(kernel_file "${CMAKE_CURRENT_SOURCE_DIR}/ggml/src/ggml-cpu/llamafile/sgemm.cpp")
set(inner_loop "uint64_t a_delta = ")
set(prefetch "if (jj == n0) for (int line = 0; line < 3; ++line) \
__builtin_prefetch((const char *) (A + lda * (ii + 4) + 4 * l) + 64 * line); ")

file(READ "${kernel_file}" kernel)
string(FIND "${kernel}" "${inner_loop}" loop_at)
string(FIND "${kernel}" "${prefetch}" prefetch_at)
if(loop_at EQUAL -1)
    message(FATAL_ERROR "llama.cpp's kernel has changed. Update or delete llama-prefetch.cmake.")
elseif(prefetch_at EQUAL -1 AND NOT MSVC)
    string(REPLACE "${inner_loop}" "${prefetch}${inner_loop}" kernel "${kernel}")
    file(WRITE "${kernel_file}" "${kernel}")
endif()
