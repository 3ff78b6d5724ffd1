"""Real crashes in native code, for a test's child process."""

import ctypes
import os
import signal
import sys

# On Windows, the machine code for each crash, and the exit status that it leaves.
FAULTS = {
    signal.SIGILL: (b"\x0f\x0b", 0xC000001D),  # ud2
    signal.SIGSEGV: (b"\x31\xc0\x89\x00", 0xC0000005),  # xor eax, eax; mov [rax], eax
}
KILL = 9  # On Windows, `os.kill` ends a process at once, with this as its status.


def crash(number):
    """End this process as the signal with this number does."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        getattr(ctypes.CDLL(None), "raise")(number)
    elif number in FAULTS:
        _run_on_a_new_thread(FAULTS[number][0])
    elif number == signal.SIGABRT:
        signal.raise_signal(number)
    else:
        os.kill(os.getpid(), number)


def status_after(number):
    if sys.platform != "win32":
        return -number
    return FAULTS[number][1] if number in FAULTS else 3 if number == signal.SIGABRT else number


def _run_on_a_new_thread(code):
    """As llama.cpp's workers do. On the calling thread, ctypes would make it an `OSError`."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.SetErrorMode(2)  # No dialog.
    kernel.VirtualAlloc.restype = kernel.CreateThread.restype = ctypes.c_void_p
    committed, executable = 0x3000, 0x40
    address = ctypes.c_void_p(kernel.VirtualAlloc(None, len(code), committed, executable))
    ctypes.memmove(address, code, len(code))
    thread = kernel.CreateThread(None, None, address, None, 0, None)
    kernel.WaitForSingleObject(ctypes.c_void_p(thread), 60_000)
