/* Product with a unit upper triangular matrix, in place: B = U B.
   Benchmark size: m=900,n=1000 */

void trmm(int m, int n, double U[m][m], double B[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = i + 1; k < m; k++)
        B[i][j] += U[i][k] * B[k][j];
#pragma endscop
}
