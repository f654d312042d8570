/* Gauss-Seidel sweeps for Laplace's equation.
   Benchmark size: sweeps=20,n=1200 */

void gauss_seidel(int sweeps, int n, double u[n][n]) {
#pragma scop
  for (int t = 0; t < sweeps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]);
#pragma endscop
}
