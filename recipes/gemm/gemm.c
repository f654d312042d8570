/* General matrix product: C = alpha A B + beta C.
   Benchmark size: m=1000,n=1100,p=1200 */

void gemm(int m, int n, int p, double alpha, double beta, double C[m][n], double A[m][p],
          double B[p][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
    scale:
      C[i][j] *= beta;
      for (int k = 0; k < p; k++)
      multiply:
        C[i][j] += alpha * A[i][k] * B[k][j];
    }
#pragma endscop
}
