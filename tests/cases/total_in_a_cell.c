#include "random.h"

void kernel(int n, int m, int s, const int *P, int **A, int **B, int *C, int **D, int *E) {
  int alpha = 2;
  int total = 3;
  unsigned i = 4;
#pragma scop
  for (i = 0; i < (unsigned)m; i++) {
    for (int j = 0; j < n - 1; j++) {
      for (int k = n - 1; k >= 0; k -= 2) {
        E[0] -= (int)(((alpha - alpha) - j) % 16);
      }
    }
  }
#pragma endscop
  show(i);
}

UNCHECKED static void run(int n, int m, int s) {
  int *P = positions(s);
  void *A = FILL(int, (2 * s) * (2 * s), 0);
  void *A_rows = rows(A, sizeof(int), (2 * s), n == 6);
  void *B = FILL(int, (2 * s) * (2 * s), 1);
  void *B_rows = rows(B, sizeof(int), (2 * s), n == 6);
  void *C = FILL(int, (2 * s), 2);
  void *D = FILL(int, (2 * s) * (2 * s), 3);
  void *D_rows = rows(D, sizeof(int), (2 * s), n == 6);
  void *E = FILL(int, (2 * s), 4);
  kernel(n, m, s, P, A_rows, n == 9 ? A_rows : B_rows, C, n == 9 ? A_rows : D_rows, n == 9 ? C : E);
  free(P);
  FINISH(int, (2 * s) * (2 * s), A);
  free(A_rows);
  FINISH(int, (2 * s) * (2 * s), B);
  free(B_rows);
  FINISH(int, (2 * s), C);
  FINISH(int, (2 * s) * (2 * s), D);
  free(D_rows);
  FINISH(int, (2 * s), E);
}

int main(void) {
  each_size("", run);
}
