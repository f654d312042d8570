/* Points as rows of three, with small local arrays. */
#include "case.h"
#include <math.h>

void attract(int n, double a[n][3], double p[n][3]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (i != j) {
        double d[3], squared = 0.01;
        for (int c = 0; c < 3; c++) {
          d[c] = p[j][c] - p[i][c];
          squared += d[c] * d[c];
        }
        double pull = 1 / (squared * sqrt(squared));
        for (int c = 0; c < 3; c++)
          a[i][c] += pull * d[c];
      }
#pragma endscop
}

void strain(int n, double e[n], double p[n][3]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double t[3][3];
    for (int r = 0; r < 3; r++)
      for (int c = 0; c < 3; c++)
        t[r][c] = p[i][r] - 0.5 * p[i][c];
    t[0][0] = t[0][1] * t[1][0];
    for (int r = 0; r < 3; r++)
      for (int c = 0; c <= r; c++)
        e[i] += t[r][c] * t[c][r];
  }
#pragma endscop
}

/* One constant subscript does not make scalars of an array. */
void relative(int n, double e[n], double p[n][3]) {
#pragma scop
  for (int c = 0; c < 3; c++) {
    double t[n];
    for (int i = 0; i < n; i++) t[i] = p[i][c] * e[i];
    for (int i = 0; i < n; i++) e[i] = t[i] - t[0];
  }
#pragma endscop
}

int main(void) {
  EACH_SIZE(size) {
    int n = size + 1;
    void *a = doubles(3 * n, 1), *p = doubles(3 * n, 2), *e = doubles(n, 3);
    attract(n, a, p);
    strain(n, e, p);
    relative(n, e, p);
    finish(a, 3 * n * sizeof(double));
    finish(e, n * sizeof(double));
    finish(p, 0);
  }
}
