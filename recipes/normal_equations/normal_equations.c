/* The product y = A^T (A x), as iterative least squares needs it.
   Benchmark size: m=1800,n=2200 */

void normal_equations(int m, int n, double A[m][n], double x[n], double y[n], double residual[m]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    residual[i] = 0;
    for (int j = 0; j < n; j++)
      residual[i] += A[i][j] * x[j];
  }
  for (int j = 0; j < n; j++) {
    y[j] = 0;
    for (int i = 0; i < m; i++)
      y[j] += A[i][j] * residual[i];
  }
#pragma endscop
}
