/* Steps inside subscripts, and a declaration whose type hides a const. */
#include "case.h"

typedef const double fixed;
typedef fixed factor;

double kernel(int n, const double *restrict x, double *restrict y, double *restrict z) {
  int k = 0, m = -1, kept = 0;
#pragma scop
  factor half = x[0] / 2;
  for (int i = 0; i < n; i++) y[k++] += half * x[++m];
  for (int i = 0; i < n; i++)
    if (x[i] > 1) z[kept++] = y[i];
#pragma endscop
  return half + k + m + kept;
}

int main(void) {
  EACH_SIZE(n) {
    void *x = doubles(40, 1), *y = doubles(40, 2), *z = doubles(40, 3);
    printf("%a\n", kernel(n, x, y, z));
    finish(x, sizeof(double[40]));
    finish(y, sizeof(double[40]));
    finish(z, sizeof(double[40]));
  }
}
