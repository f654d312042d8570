/* The examples of Loopy's talk. */
#include "matrices.h"

void product(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
    Init:
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
      Mult:
        C[i][j] += A[i][k] * B[k][j];
    }
#pragma endscop
}

void halves(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      C[i][j] += A[j][i];
#pragma endscop
}

int main(void) {
  compare(product);
  compare(halves);
}
