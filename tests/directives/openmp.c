/* OpenMP's loop transformations, alone and under its other constructs. */
#include "matrices.h"

#define SIDE (2 * 4)
enum { FACTOR = 3 };

void tiled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp tile sizes(SIDE, SIDE / 2)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

void unrolled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp unroll partial(FACTOR)
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma omp unroll
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void unrolled_fully(int n, int m, Matrix A, Matrix B, Matrix C) {
  for (int i = 0; i < n; i++)
#pragma omp unroll full
    for (int j = 0; j < 5; j++)
      A[i][j] += B[j][i];
}

void permuted(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp interchange permutation(2, 3, 1)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      for (int k = 0; k < n; k += 1)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
}

void threaded(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp parallel for collapse(2) schedule(dynamic, 2)
#pragma omp tile sizes(4, 4)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

void threaded_columns(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp parallel for
#pragma omp interchange
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      A[i][j] += A[i - 1][j];
}

void vectorized(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma omp simd simdlen(4)
#pragma omp reverse
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void marked(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  A[0][0] = 2;
#pragma omp interchange
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
#pragma endscop
}

void in_a_loop_that_prints(int n, int m, Matrix A, Matrix B, Matrix C) {
  for (int t = 0; t < 1; t++) {
    printf("%d\n", t);
#pragma omp reverse // the last comes first
    for (int i = t; i < n; i++)
      A[t][i] *= 3;
  }
}

int main(void) {
  compare(tiled);
  compare(unrolled);
  compare(unrolled_fully);
  compare(permuted);
  compare(threaded);
  compare(threaded_columns);
  compare(vectorized);
  compare(marked);
  compare(in_a_loop_that_prints);
}
