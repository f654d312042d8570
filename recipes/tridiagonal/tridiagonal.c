/* The Thomas algorithm on one tridiagonal system for each row.
   Benchmark size: systems=2000,n=500 */

void tridiagonal(int systems, int n, double lower[systems][n], double diagonal[systems][n],
                 double upper[systems][n], double x[systems][n]) {
#pragma scop
  for (int s = 0; s < systems; s++) {
    for (int i = 1; i < n; i++) {
      double factor = 0.25 * lower[s][i] / diagonal[s][i - 1];
      diagonal[s][i] -= factor * upper[s][i - 1];
      x[s][i] -= factor * x[s][i - 1];
    }
    for (int i = n - 2; i >= 0; i--)
      x[s][i] = (x[s][i] - 0.25 * upper[s][i] * x[s][i + 1]) / diagonal[s][i];
  }
#pragma endscop
}
