/* Read before each of llama.cpp's C files when MinGW-w64 compiles them.
 *
 * ggml asks Windows not to throttle its threads. The headers of MinGW-w64 10 lack the type for
 * that, and the one for a process has the same fields and values.
 */
#include <windows.h>

#ifndef THREAD_POWER_THROTTLING_CURRENT_VERSION
#define THREAD_POWER_THROTTLING_STATE PROCESS_POWER_THROTTLING_STATE
#define THREAD_POWER_THROTTLING_CURRENT_VERSION PROCESS_POWER_THROTTLING_CURRENT_VERSION
#define THREAD_POWER_THROTTLING_EXECUTION_SPEED PROCESS_POWER_THROTTLING_EXECUTION_SPEED
#endif
