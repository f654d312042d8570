/* Every macro here is given another value by some rebuild. */
#include "case.h"

#ifndef N
#define N 40
#endif
#ifndef REAL
#define REAL double
#endif
#ifndef SCALE
#define SCALE 0.5
#endif
#ifndef LAG
#define LAG 0
#endif
#ifndef ORDER
#define ORDER 2
#endif
#ifndef RESTRICT
#define RESTRICT restrict
#define SECOND B
#else
#define SECOND A
#endif

typedef REAL real;
enum { order = ORDER };
static real A[N][N + 1], B[N][N + 1];

static real damp(real x) {
#ifdef UNDAMPED
  return x;
#else
  return x / order;
#endif
}

void kernel(real (*RESTRICT to)[N + 1], real (*RESTRICT from)[N + 1]) {
  int i, j;
#pragma scop
  for (i = 1; i < N; i++)
    for (j = 0; j < N / 2; j++) {
      real old = to[i - LAG][j + LAG];
#if defined(PLAIN) || N > 100
      to[i][j] = old;
#else
      to[i][j] = damp(old) * SCALE + from[i - 1][j + 1] / N;
#endif
    }
#pragma endscop
#ifdef TRACE
  printf("%d %d\n", i, j);
#endif
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= N; j++) A[i][j] = i / 3.0 + j, B[i][j] = j / 7.0 - i;
  kernel(A, SECOND);
  for (int i = 0; i < N; i++) printf("%a %a\n", (double)(A[i][i / 3] + A[i][i / 2]), (double)B[i][0]);
}
