/* Statements that never run, at different depths, beside a copy whose first cell depends on a size. */
#include "case.h"

void kernel(int n, int m, double A[80][80], double *x) {
#pragma scop
  for (int i = 0; i < n; i++) {
    if (i + 1 == i) {
      x[i] = 0;
      for (int j = 0; j < n; j++)
        x[j] += A[i][j];
    }
    for (int j = 0; j < n; j++)
      A[i][j] += x[j] * x[j + m];
  }
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1);
    double *x = doubles(200, 2);
    kernel(n, 5, A, x + 50), kernel(n, -5, A, x + 50);
    finish(A, sizeof(double[80][80]));
    free(x);
  }
}
