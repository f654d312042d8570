/* Runs a kernel of two sizes and three matrices at each size. */
#include "case.h"

/* Not every kernel uses them all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef double Matrix[40][40];

static inline void compare(void (*kernel)(int, int, Matrix, Matrix, Matrix)) {
  EACH_SIZE(n) {
    void *A = doubles(40 * 40, 1), *B = doubles(40 * 40, 2), *C = doubles(40 * 40, 3);
    kernel(n, (n * 7 + 3) % 23, A, B, C);
    finish(A, sizeof(Matrix));
    finish(B, sizeof(Matrix));
    finish(C, sizeof(Matrix));
  }
}
