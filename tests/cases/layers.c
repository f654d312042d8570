/* Two products with a row of temporaries between them. */
#include "case.h"

void layers(int n, int d, int h, double y[n][d], double x[n][d], double w[h][d], double v[d][h]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double hidden[h];
    for (int j = 0; j < h; j++) {
      hidden[j] = 0;
      for (int k = 0; k < d; k++) hidden[j] += w[j][k] * x[i][k];
    }
    for (int k = 0; k < d; k++)
      for (int j = 0; j < h; j++) y[i][k] += v[k][j] * hidden[j];
  }
#pragma endscop
}

void symmetric(int n, double y[n], double a[n][n], double x[n]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++) {
      y[j] += a[i][j] * x[i];
      sum += a[i][j] * x[j];
    }
    y[i] += sum;
  }
#pragma endscop
}

int main(void) {
  EACH_SIZE(size) {
    int n = 5 * size, d = size % 11, h = size % 13 + 1;
    void *y = doubles(n * d + n, 1), *x = doubles(n * d + n, 2), *a = doubles(size * size, 3);
    void *w = doubles(h * d, 4), *v = doubles(d * h, 5);
    layers(n, d, h, y, x, w, v);
    symmetric(size, y, a, x);
    finish(y, (n * d + n) * sizeof(double));
    finish(x, 0), finish(a, 0), finish(w, 0), finish(v, 0);
  }
}
