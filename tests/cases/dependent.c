/* Dependences in each direction, for the steps that must be refused. */
#include "matrices.h"

void kernel(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
sweep:
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 2;
cycle:
  for (int i = 1; i < n; i++) {
    B[0][i] = B[1][i - 1] + 1;
    B[1][i] = B[0][i] / 2;
  }
ahead:
  for (int i = 1; i < n; i++)
    C[0][i] = B[1][i + 1];
#pragma endscop
}

int main(void) {
  compare(kernel);
}
