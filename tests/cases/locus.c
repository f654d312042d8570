/* The examples of Locus's talk. */
#include "matrices.h"

void matmul(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] = 0.5 * C[i][j] + 1.5 * A[i][k] * B[k][j];
#pragma endscop
}

void heat(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        B[i][j] = (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) / 4;
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        A[i][j] = B[i][j];
  }
#pragma endscop
}

void alternatives(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma @Locus loop = either
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] = 0.5 * C[i][j] + 1.5 * A[i][k] * B[k][j];
}

void arbitrary(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
#pragma endscop
}

int main(void) {
  compare(alternatives);
  compare(matmul);
  compare(heat);
  compare(arbitrary);
}
