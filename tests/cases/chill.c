/* The examples of CHiLL's talk. Its LU is recipes/lu. */
#include "matrices.h"

void product(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
#pragma endscop
}

void large(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      A[0][i] += C[j][i] * B[0][j];
#pragma endscop
}

void small(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      A[0][i] += C[j][i] * B[0][j];
#pragma endscop
}

int main(void) {
  compare(product);
  compare(large);
  compare(small);
}
