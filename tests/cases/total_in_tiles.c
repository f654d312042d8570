#include "random.h"

void kernel(int n, int m, int s, const int *P, unsigned char *restrict A, unsigned char *restrict B, double *restrict C, unsigned char *restrict D, unsigned char *restrict E) {
  unsigned char alpha = 2;
  long total = 3;
  int j = 4;
#pragma scop
  for (size_t i = 0; i + 1 < (size_t)n; i++) {
    total += (int)(A[(0) * (s + 2) + 1] % 16);
  }
#pragma endscop
}

UNCHECKED static void run(int n, int m, int s) {
  int *P = positions(s);
  void *A = FILL(unsigned char, (s + 2) * (s + 2), 0);
  void *B = FILL(unsigned char, (s + 2) * (s + 2), 1);
  void *C = FILL(double, (s + 2) * (s + 2), 2);
  void *D = FILL(unsigned char, (s + 2) * (s + 2), 3);
  void *E = FILL(unsigned char, (s + 2) * (s + 2), 4);
  kernel(n, m, s, P, A, B, C, D, E);
  free(P);
  FINISH(unsigned char, (s + 2) * (s + 2), A);
  FINISH(unsigned char, (s + 2) * (s + 2), B);
  FINISH(double, (s + 2) * (s + 2), C);
  FINISH(unsigned char, (s + 2) * (s + 2), D);
  FINISH(unsigned char, (s + 2) * (s + 2), E);
}

int main(void) {
  each_size("", run);
}
