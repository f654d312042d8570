/* Explicit time steps of the heat equation on a plate.
   Benchmark size: steps=60,n=1500 */

void diffusion(int steps, int n, double u[n][n], double next[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.6 * u[i][j] + 0.1 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = next[i][j];
  }
#pragma endscop
}
