/* Short sums, with statements that start and finish them. */
#include "case.h"

void layer(int m, int n, double out[m][n], double in[m][9], double w[9][n], double bias[n]) {
#pragma scop
  for (int b = 0; b < n; b++)
    for (int a = 0; a < m; a++) out[a][b] = bias[b];
  for (int i = 0; i < m; i++)
    for (int k = 0; k < 9; k++)
      for (int j = 0; j < n; j++) out[i][j] += in[i][k] * w[k][j];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i][j] = out[i][j] > 0 ? out[i][j] : 0;
#pragma endscop
}

/* The sum may be empty, and its ends leave out some of its cells. */
void update(int n, int p, double c[n][n], double a[n][p]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j > 0) c[i][j] *= 0.5;
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * a[j][k];
      if (i > 0) c[i][j] -= c[0][j];
    }
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    int m = n + 3, p = n % 3;
    void *out = doubles(m * n, 1), *in = doubles(m * 9, 2), *w = doubles(9 * n, 3);
    void *bias = doubles(n, 4), *c = doubles(n * n, 5), *a = doubles(n * p, 6);
    layer(m, n, out, in, w, bias);
    update(n, p, c, a);
    finish(out, m * n * sizeof(double));
    finish(c, n * n * sizeof(double));
    finish(in, 0), finish(w, 0), finish(bias, 0), finish(a, 0);
  }
}
