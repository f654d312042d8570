/* Variables that step with a loop, and ones that only seem to. */
#include "case.h"

void kernel(int n, double *x, double *y, double *z) {
  int up, some, wraps;
#pragma scop
  up = 3;
rising:
  for (int i = 2; i < n; i++) {
    up += 2;
    y[up - 4] = x[i] * up;
  }
  for (int t = 0; t < 2; t++) {
    long down = 39;
  falling:
    for (int i = n - 1; i >= t; i--) {
      z[down] += x[i];
      down--;
    }
  }
  some = 0;
  wraps = 0;
  for (int i = 0; i < n; i++) {
    x[some] += wraps;
    if (i % 3 == 0) some++;
    wraps = (signed char)(wraps + 100);
  }
#pragma endscop
  printf("%d %d %d\n", up, some, wraps);
}

int main(void) {
  EACH_SIZE(n) {
    void *x = doubles(80, 1), *y = doubles(80, 2), *z = doubles(80, 3);
    kernel(n, x, y, z);
    finish(x, sizeof(double[80]));
    finish(y, sizeof(double[80]));
    finish(z, sizeof(double[80]));
  }
}
