/* Which cells of `y` are touched depends on what the region stores in `next`. */
#include "case.h"

void kernel(int n, int *next, double *y) {
#pragma scop
  for (int i = 1; i < n; i++) {
    next[i] = next[i - 1] + 1;
    y[next[i]] = i;
  }
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    void *y = doubles(80, 1);
    kernel(n, (int[40]){0}, y);
    finish(y, sizeof(double[80]));
  }
}
