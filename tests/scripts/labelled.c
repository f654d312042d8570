/* Labels for Loopy's scripts, in a file with no pragmas. */
#include "matrices.h"

void halve(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] /= 2;
}

void kernel(int n, int m, Matrix A, Matrix B, Matrix C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
    Clear: C[i][j] = 0;
      for (int k = 0; k < n; k++)
      Add: C[i][j] += A[i][k] * B[k][j];
      for (int k = 0; k < 1; k++) {
      Finish: C[i][j] /= 3;
        C[i][j] += 1;
      }
    }
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
    Upper: B[i][j] = A[j][i];
}

int main(void) {
  compare(kernel);
}
