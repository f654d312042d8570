#include "case.h"
/* A byte-order mark, CRLF, continued lines, and a comment in Latin-1: été. */
#define TWICE(x) \
  (2 * /* é */ (x))
int first; void kernel(int n, double A[80][80]) {
  # pragma scop // it's here
  for (int i = 0; i < n; i++) // à \
    this line belongs to the comment
    fo\
r (int j = 0; j < n; j++)
      A[j][i] = TWICE(A[j][i] +
                      1);
  #pragma endscop /* done */
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1);
    kernel(n, A);
    finish(A, sizeof(double[80][80]));
  }
}