/* LU factorisation in place, without pivoting.
   Benchmark size: n=1200 */

void lu(int n, double A[n][n]) {
#pragma scop
  for (int k = 0; k < n - 1; k++) {
    for (int i = k + 1; i < n; i++)
    divide:
      A[i][k] = A[i][k] / A[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
      update:
        A[i][j] -= A[i][k] * A[k][j];
  }
#pragma endscop
}
