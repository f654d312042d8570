/* Short loops of fixed length, interleaved cells, guarded loads, and minima of zeros and NaNs. */
#include "case.h"
#include <math.h>

void pool(int n, double out[n][n], double in[2 * n][2 * n]) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double most = 0;
      for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++)
          if (in[2 * y + a][2 * x + b] > most) most = in[2 * y + a][2 * x + b];
      out[y][x] = most;
    }
#pragma endscop
}

void smooth(int n, double out[n][n], double in[n][n]) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int a = -1; a <= 1; a++)
        if (x + a >= 0 && x + a < n && in[y][x + a] > 0.75) out[y][x] += in[y][x + a] * x;
#pragma endscop
}

void clip(int n, int known, double *x, const double *y, const int *k) {
#pragma scop
  for (int i = 0; i < n; i++)
    x[i] = x[i] < known ? fmax(0, fmin(x[i], y[i])) : fmax(x[i], -0.0) * abs(k[i]);
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    double *out = doubles(n * n, 1), *in = doubles(4 * n * n, 2), *y = doubles(n * n, 3);
    int *k = malloc(n * n * sizeof *k);
    pool(n, (void *)out, (void *)in);
    smooth(n, (void *)y, (void *)out);
    const double odd[] = {0.0, -0.0, NAN, 3, -2};
    for (int i = 0; i < n * n; i++) in[i] = odd[i % 5], k[i] = 7 - i;
    for (int i = 0; i < n * n; i += 3) y[i] = NAN;
    clip(n * n, 1, in, y, k);
    finish(out, sizeof(double) * n * n);
    finish(in, sizeof(double) * n * n);
    finish(y, sizeof(double) * n * n);
    finish(k, 0);
  }
}
