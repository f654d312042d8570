/* Symmetric rank-2k update of the lower triangle: C += A B^T + B A^T.
   Benchmark size: n=900,p=800 */

void syr2k(int n, int p, double C[n][n], double A[n][p], double B[n][p]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++) {
        C[i][j] += A[i][k] * B[j][k];
        C[i][j] += B[i][k] * A[j][k];
      }
#pragma endscop
}
