/* Cholesky factorisation in place, column by column.
   Benchmark size: n=1500 */
#include <math.h>

void cholesky(int n, double L[n][n]) {
#pragma scop
  for (int j = 0; j < n; j++) {
    for (int i = j; i < n; i++)
      for (int k = 0; k < j; k++)
        L[i][j] -= L[i][k] * L[j][k];
    L[j][j] = sqrt(L[j][j]);
    for (int i = j + 1; i < n; i++)
      L[i][j] /= L[j][j];
  }
#pragma endscop
}
