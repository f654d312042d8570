/* The examples of HSLOT's talk. */
#include "matrices.h"

void collapsed(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
L1:
  for (int i = 0; i < n; i++)
  L2:
    for (int j = 0; j < 5; j++)
      A[i][j] += 1;
L3:
  for (int r = 0; r < n * 5; r++)
    B[r / 40][r % 40] *= 2;
#pragma endscop
}

void merged(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
L1:
  for (int i = 1; i < n - 1; i++)
    B[0][i] = 0.3 * A[0][i - 1] + A[0][i] + A[0][i + 1];
L2:
  for (int j = 1; j < n - 1; j++)
    A[0][j] = B[0][j];
#pragma endscop
}

void forked(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void uneven(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
L1:
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i];
  C[0][0] = 7;
L2:
  for (int j = 0; j < m; j++)
    B[0][j] = B[0][j] * A[0][j];
#pragma endscop
}

void interleaved(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void swapped(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double z = B[i][k];
      for (int j = 0; j < n; j++)
        C[i][j] += z * A[k][j];
    }
#pragma endscop
}

void specialized(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      C[i][j] += A[j][i];
#pragma endscop
}

void fissioned(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++) {
    A[0][i] = 1.5 * A[0][i];
  L1:
    for (int j = 0; j < m; j++)
      B[i][j] += A[0][i];
    for (int k = 0; k < m; k++)
      C[i][k] += B[i][k];
    C[i][0] *= 2;
  }
#pragma endscop
}

void divided(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

void peeled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][i] = 1.5 * A[0][i] + i;
#pragma endscop
}

int main(void) {
  compare(collapsed);
  compare(merged);
  compare(forked);
  compare(uneven);
  compare(interleaved);
  compare(swapped);
  compare(specialized);
  compare(fissioned);
  compare(divided);
  compare(peeled);
}
