/* Values that loops do not change: scalars worth a version, and expressions worth a register. */
#include <math.h>

#include "case.h"

void scaled(int n, double alpha, float beta, double (*A)[40], double (*C)[40]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      C[i][j] = beta * C[i][j];
    for (int k = 0; k < n; k++) {
      double term = alpha * A[i][k];
      for (int j = 0; j < n; j++)
        C[i][j] += term * A[k][j];
    }
  }
#pragma endscop
}

void weighted(int n, int m, double *restrict x, double *restrict y, double (*restrict A)[40]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i] += exp(x[i]) * A[i][j] + (j > 50 ? x[i + 50] : n / m);
#pragma endscop
}

int main(void) {
  const double factors[] = {0.0, -0.0, 1, 0.1f, INFINITY};
  EACH_SIZE(n) {
    double *A = doubles(40 * 40, 1), *x = doubles(n, 2), *y = doubles(n, 3);
    for (int at = 0; at < 25; at++) {
      double *C = doubles(40 * 40, 4);
      C[0] = -0.0;
      scaled(n, factors[at % 5], factors[at / 5 % 4], (void *)A, (void *)C);
      for (int cell = 0; cell < 40 * 40; cell++) C[cell] = isnan(C[cell]) ? 7 : C[cell];
      finish(C, sizeof(double[40][40]));
    }
    weighted(n, n % 4, x, y, (void *)A);
    finish(y, n * sizeof *y);
    free(A);
    free(x);
  }
}
