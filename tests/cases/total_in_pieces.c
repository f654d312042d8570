#include "random.h"

void kernel(int n, int m, int s, const int *P, double A[restrict (2 * s)][(2 * s)], long B[restrict (2 * s)][(2 * s)], long C[restrict (2 * s)], long D[restrict (2 * s)], long E[restrict (2 * s)]) {
  long alpha = 2;
  long total = 3;
  int i = 4;
#pragma scop
  for (i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      total -= (int)((((B[i][j] ^ 5) & 3) * ((alpha & 3) * (A[i / 2][j] > 1))) % 16);
    }
  }
#pragma endscop
}

UNCHECKED static void run(int n, int m, int s) {
  int *P = positions(s);
  void *A = FILL(double, (2 * s) * (2 * s), 0);
  void *B = FILL(long, (2 * s) * (2 * s), 1);
  void *C = FILL(long, (2 * s), 2);
  void *D = FILL(long, (2 * s), 3);
  void *E = FILL(long, (2 * s), 4);
  kernel(n, m, s, P, A, B, C, D, E);
  free(P);
  FINISH(double, (2 * s) * (2 * s), A);
  FINISH(long, (2 * s) * (2 * s), B);
  FINISH(long, (2 * s), C);
  FINISH(long, (2 * s), D);
  FINISH(long, (2 * s), E);
}

int main(void) {
  each_size("", run);
}
