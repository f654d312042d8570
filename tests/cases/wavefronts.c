/* Recurrences along rows and columns, long enough for whole blocks between the ramps. */
#include "case.h"
#include <math.h>

void warp(int n, int m, double D[n + 1][m + 1], const double *a, const double *b) {
#pragma scop
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      double gap = fabs(a[i - 1] - b[j - 1]);
      D[i][j] = gap + fmin(D[i - 1][j - 1], fmin(D[i - 1][j], D[i][j - 1]));
    }
#pragma endscop
}

void relax(int n, int m, double u[n + 1][m + 1]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      u[i][j] = (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j - 1]) / 5;
#pragma endscop
}

void common(int n, int m, int L[n + 1][m + 1], const double *a, const double *b) {
#pragma scop
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      if ((int)(4 * a[i - 1]) == (int)(4 * b[j - 1]))
        L[i][j] = L[i - 1][j - 1] + 1;
      else
        L[i][j] = L[i - 1][j] > L[i][j - 1] ? L[i - 1][j] : L[i][j - 1];
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    int m = 3 * n;
    size_t cells = (n + 1) * (m + 1);
    void *D = doubles(cells, 1), *a = doubles(n, 2), *b = doubles(m, 3);
    void *L = calloc(cells, sizeof(int));
    warp(n, m, D, a, b);
    relax(n, m, D);
    common(n, m, L, a, b);
    finish(D, cells * sizeof(double));
    finish(L, cells * sizeof(int));
    finish(a, 0);
    finish(b, 0);
  }
}
