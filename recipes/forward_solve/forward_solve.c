/* Forward substitution: solves L x = b in place.
   Benchmark size: n=2000 */

void forward_solve(int n, double L[n][n], double x[n]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
#pragma endscop
}
