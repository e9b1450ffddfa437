/* What Rust's standard library for MSVC expects from Microsoft's C runtime and no DLL exports.
 * It is enough to link build scripts, procedural macros and small programs under Wine. */
#include <windows.h>

/* The loader finds thread-local data and its callbacks through `_tls_used`. The linker orders the
 * parts of a section by what follows the `$`, so these markers end up on either side of Rust's. */
__attribute__((section(".tls"))) char first_local;
__attribute__((section(".tls$ZZZ"))) char last_local;
__attribute__((section(".CRT$XLA"))) const PIMAGE_TLS_CALLBACK before_callbacks;
__attribute__((section(".CRT$XLZ"))) const PIMAGE_TLS_CALLBACK after_callbacks;
ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&first_local,
    .EndAddressOfRawData = (ULONG_PTR)&last_local,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&before_callbacks + 1),
};

/* Object files refer to these, but nothing reads them. */
int _fltused;
void *type_info_methods __asm__("\"??_7type_info@@6B@\"");

BOOL WINAPI _DllMainCRTStartup(HINSTANCE library, DWORD event, LPVOID unused) {
    return TRUE;
}

/* Weak, since a DLL has none. */
__attribute__((weak)) int main(int count, char **arguments);

/* Rust ignores the arguments, and asks Windows for the command line. */
void mainCRTStartup(void) {
    ExitProcess(main(0, NULL));
}
