/* Ways to write a loop, with counters that are read afterwards. */
#include "case.h"

#include <limits.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define SCALE(cell, by) do { double old = cell; cell = old * by; } while (0)
static int larger(int a, int b) {
  if (a > b) return a;
  return b;
}

void falling(int n, double *x) {
  int i = 99, j = 99;
#pragma scop
  for (i = n - 1; i >= -3; i -= 2)
    for (j = n; 0 < j; j = j - 1) x[i + 3] = x[i + 3] / 2 + x[j] * i;
  for (i = 0; i != n; ++i) x[i] += i;
#pragma endscop
  printf("%d %d ", i, j);
}

void counting_down(size_t n, double *x) {
  size_t i;
  unsigned char small;
#pragma scop
  for (i = n; i-- > 0;) x[i] += x[i + 1];
#pragma endscop
#pragma scop
  for (small = 5; small != (unsigned char)n; small++) x[small % 8] += 1;
  for (unsigned wraps = n - 1; wraps < n; wraps--) x[wraps] *= x[wraps + 1];
#pragma endscop
  printf("%zu %d ", i, small);
}

void tiled(int n, int m, double A[80][80]) {
  const int width = 4;
#pragma scop
  for (int i = 0; i < n; i += width)
    for (int j = larger(i - 2, 0); j <= MIN(i + width, m) && j < n / 2; j++)
      for (int k = 0, last = j >> 1; !(k > last); k++) A[i][j] += A[k & 3][j % 3];
#pragma endscop
}

void near_the_ends(int from, long far, short n, double *x) {
#pragma scop
  for (int i = from; i < INT_MAX; i++) x[INT_MAX - i] += 1;
#pragma endscop
#pragma scop
  for (long i = far; i < far + n; i++) x[i - far] *= 1.5;
  for (signed char c = 0; c < n; c += 3) x[c] -= c;
#pragma endscop
}

void read_between(int n, double *x) {
  int i, k = -1;
#pragma scop
  for (int row = 0; row < 3; row++) {
    for (i = row; i < n; i += 2) x[i] += row;
    SCALE(x[i], i);
    if (x[row] > 1.2)
      for (k = n; k > row; k--) x[k] /= 2;
  }
#pragma endscop
  printf("%d ", k);
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1);
    falling(n, A), counting_down(n, A), tiled(n, 9, A), tiled(n, -n, A), read_between(n, A);
    near_the_ends(INT_MAX - n, LONG_MAX - n, n, A), near_the_ends(INT_MAX - n, -n, n, A);
    finish(A, sizeof(double[80][80]));
  }
}
