/* Symmetric rank-k update of the lower triangle: C += alpha A A^T.
   Benchmark size: n=1000,p=900 */

void syrk(int n, int p, double alpha, double C[n][n], double A[n][p]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        C[i][j] += alpha * A[i][k] * A[j][k];
#pragma endscop
}
