/* Linked into the user's program to capture a region's inputs. */
#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Leaves the words where Tilewright looks for them, and holds still while it reads our memory. */
void tilewright_hold(const long *words, int count) {
  long reader = atol(getenv("TILEWRIGHT_READER"));
  FILE *file = fopen(getenv("TILEWRIGHT_WORDS"), "wbx");
  if (file) {
    fwrite(words, sizeof *words, count, file);
    fclose(file);
  }
  while (getppid() == reader) usleep(20000);
  _exit(0);
}
