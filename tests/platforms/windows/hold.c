// Holds a file open as an editor would, until standard input ends.
#include <stdio.h>
#include <windows.h>

int main(int count, char **words)
{
    if (count < 2 || CreateFileA(words[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) ==
                         INVALID_HANDLE_VALUE)
        return 1;
    puts("held");
    fflush(stdout);
    return getchar() != EOF;
}
