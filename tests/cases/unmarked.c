/* No pragmas: --function finds the loops, wherever they stand. */
#include "case.h"

void kernel(int n, double *x, double *y) {
  int i;
  double carried = 1, scratch[40];
  for (int round = 0; round < 3; round++) {
    printf("%d ", round);
    for (i = 0; i < n; i++) carried += x[i];
    const double mean = carried / 64;
    for (i = 0; i < n; i++) scratch[i] = y[i] - mean;
    for (i = 0; i < n; i++) y[i] = scratch[n - 1 - i]; /* reversed */ printf("%a ", mean);
  }
  if (n % 2) for (i = 0; i < n; i++) x[i] *= 2; else for (i = 0; i < n; i++) x[i] /= 2;
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int k = 0; k < n; k++) y[k] += x[k];
  while (n-- > 30)
#pragma GCC unroll 2
    for (i = 0; i < n; i++) x[i] += i;
}

int main(void) {
  EACH_SIZE(n) {
    void *x = doubles(40, 1), *y = doubles(40, 2);
    kernel(n, x, y);
    finish(x, sizeof(double[40]));
    finish(y, sizeof(double[40]));
  }
}
