/* Product with a symmetric matrix of which the lower triangle is stored: C += S B.
   Benchmark size: m=800,n=900 */

void symm(int m, int n, double C[m][n], double S[m][m], double B[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k <= i; k++)
        C[i][j] += S[i][k] * B[k][j];
      for (int k = i + 1; k < m; k++)
        C[i][j] += S[k][i] * B[k][j];
    }
#pragma endscop
}
