/* Time steps with boundary rows, a source and a receiver between the sweeps. */
#include "case.h"

void ripple(int steps, int n, double u[n][n], double v[n][n], double source[steps],
            double trace[steps]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] += 0.1 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
    v[n / 2][n / 2] += source[t];
    for (int j = 0; j < n; j++) {
      v[0][j] = v[1][j];
      v[n - 1][j] = v[n - 2][j];
    }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double moved = u[i][j] + 0.1 * v[i][j];
        u[i][j] = moved;
      }
    for (int i = 0; i < n; i++) u[i][0] = u[i][1];
    trace[t] = u[2][1];
  }
#pragma endscop
}

void by_columns(int steps, int n, double u[n][n], double v[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) u[i][j] = v[i][j];
  }
#pragma endscop
}

int main(void) {
  EACH_SIZE(size) {
    int n = size + 3, steps = size % 23;
    void *u = doubles(n * n, 1), *v = doubles(n * n, 2);
    void *source = doubles(steps, 3), *trace = doubles(steps, 4);
    ripple(steps, n, u, v, source, trace);
    by_columns(steps, n, u, v);
    finish(u, n * n * sizeof(double));
    finish(v, n * n * sizeof(double));
    finish(trace, steps * sizeof(double));
    finish(source, 0);
  }
}
