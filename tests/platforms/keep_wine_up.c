/* Wine's server and desktop stay up for as long as this runs. It prints a line once they are. */
#include <stdio.h>
#include <windows.h>

int main(void) {
    GetDesktopWindow();
    puts("up");
    fflush(stdout);
    Sleep(INFINITE);
}
