/* The examples of the talk on #pragma clang loop. */
#include "matrices.h"

void unrolled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void reversed_first(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void reversed_last(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void tiled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      C[i][j] += A[j][i];
#pragma endscop
}

void curve(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      C[i][j] += A[j][i];
#pragma endscop
}

void fused(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] += 1;
  for (int i = 0; i < n; i++)
    B[0][i] += A[0][i];
#pragma endscop
}

void dgemm(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
#pragma endscop
}

void syr2k(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k <= i; k++)
        C[i][k] += A[k][j] * 1.5 * B[i][j] + B[k][j] * 1.5 * A[i][j];
#pragma endscop
}

void searched(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
#pragma endscop
}

int main(void) {
  compare(unrolled);
  compare(reversed_first);
  compare(reversed_last);
  compare(tiled);
  compare(curve);
  compare(fused);
  compare(dgemm);
  compare(syr2k);
  compare(searched);
}
