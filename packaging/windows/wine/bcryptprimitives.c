/* Wine 8 has no bcryptprimitives.dll, from which every wheel built with Rust takes random bytes. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size)
{
    return size <= MAXDWORD && RtlGenRandom(buffer, (ULONG)size);
}
