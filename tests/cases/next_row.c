/* With vectors across rows, each lane reads a row that its neighbour writes. */
#include "matrices.h"

void kernel(int n, int m, Matrix A, Matrix B, Matrix C) {
  long double wide[40][40] = {{0}};
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      A[i][j] = A[i][j] / 2 + B[i][j];
      A[i + 1][j + 1] = C[i][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      wide[i + 1][j + 1] = wide[i][j] + B[i][j];
#pragma endscop
  printf("%La\n", wide[n][m]);
}

int main(void) {
  compare(kernel);
}
