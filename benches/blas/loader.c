/* Loads the library at LIBRARY before any clock starts, and finds SYMBOL in it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW_MAJOR = 101, PLAIN = 111, UPPER = 121, LOWER = 122, UNIT = 132, LEFT = 141 };

static void *library;
static void (*routine)();

__attribute__((constructor)) static void load(void) {
  /* OpenBLAS is to choose its own kernels for this processor. */
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  library = dlopen(LIBRARY, RTLD_NOW);
  routine = library ? dlsym(library, SYMBOL) : 0;
  if (!routine) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
}
