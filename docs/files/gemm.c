/* The program that the manual's commands call gemm.c. */
#include <stdio.h>

void gemm(int m, int n, int p, double alpha, double beta, double C[m][n], double A[m][p], double B[p][n]) {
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

static double A[200][200], B[200][200], C[200][200];

int main(void) {
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++) A[i][j] = B[j][i] = C[i][j] = (i + 2 * j) % 7;
  gemm(200, 200, 200, 1.5, 0.5, C, A, B);
  printf("%g\n", C[10][20]);
  return 0;
}
