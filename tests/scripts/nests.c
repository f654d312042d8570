/* A function with no pragmas, whose loops CHiLL's scripts choose by number. */
#include "matrices.h"

void kernel(int n, int m, Matrix A, Matrix B, Matrix C) {
  int i, j, k;
  /* 0: a product, whose first statement lacks a loop. */
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) {
      C[i][j] = 0;
      for (k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
  /* 1: sweeps in time. */
  for (k = 0; k < m; k++) {
    for (i = 1; i < n; i++)
      B[0][i] = (A[0][i - 1] + A[0][i + 1]) / 2;
    for (i = 1; i < n; i++)
      A[0][i] = B[0][i];
  }
  /* 2 and 3: neighbours. The first has two assignments, which are one statement. */
  for (i = 0; i < n; i++) {
    B[1][i] = C[0][i] + 1;
    B[2][i] = B[1][i] * 3;
  }
  for (i = 0; i < n; i++)
    B[3][i] = B[2][i] - A[1][i];
  /* 4: a perfect nest. */
  for (i = 1; i < n; i++)
    for (j = 1; j < m; j++)
      A[i][j] = (A[i - 1][j] + A[i][j - 1]) / 2 + B[j][i];
  /* 5: elimination. */
  for (k = 0; k < n - 1; k++) {
    for (i = k + 1; i < n; i++)
      B[i][k] = B[i][k] / (B[k][k] + 40);
    for (i = k + 1; i < n; i++)
      for (j = k + 1; j < n; j++)
        B[i][j] = B[i][j] - B[i][k] * B[k][j];
  }
  /* 6: a fixed number of iterations. */
  for (i = 0; i < 6; i++)
    C[1][i] += A[2][i];
}

int main(void) {
  compare(kernel);
}
