/* A falling counter in subscripts, in a value and in a test. */
#include "case.h"

void kernel(int n, double A[80][80], double B[80][80]) {
#pragma scop
  for (int i = n - 1; i >= 0; i--)
    for (int j = n; j > 0; j -= 2)
      B[i][j] = B[i + 1][j] + (i != 2 ? i * A[j][i] : j);
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1);
    void *B = doubles(80 * 80, 2);
    kernel(n, A, B);
    finish(A, sizeof(double[80][80]));
    finish(B, sizeof(double[80][80]));
  }
}
