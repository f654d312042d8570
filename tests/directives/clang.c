/* The examples of the talk on loop directives for Clang. */
#include "matrices.h"

void unrolled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma unroll 4
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void tiled(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform tile sizes(4,4)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

void unrolled_partly(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform unroll partial(4)
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void fused(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform fuse
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
  for (int i = 0; i < n; i += 1)
    B[0][i] += A[0][i];
}

void curved(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform spacefill curve(hilbert)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

void interchanged(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform interchange
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

void reversed(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform reverse
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void reversed_first(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma unroll 2
#pragma reverse
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void reversed_last(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma reverse
#pragma unroll 2
  for (int i = 0; i < n; i += 1)
    A[0][i] = 1.5 * A[0][i] + i;
}

void jammed(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(j) unrolling factor(2)
#pragma clang loop(i) unrollingandjam factor(4)
#pragma clang loop id(i)
  for (int i = 0; i < m; i += 1)
#pragma clang loop id(j)
    for (int j = 0; j < n; j += 1)
#pragma clang loop id(k)
      for (int k = 0; k < n; k += 1)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
}

void dgemm(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(j2) pack array(A)
#pragma clang loop(i1) pack array(B)
#pragma clang loop(i1,j1,k1,i2,j2) interchange permutation(j1,k1,i1,j2,i2)
#pragma clang loop(i,j,k) tile sizes(96,2048,256) \
    floor_ids(i1,j1,k1) tile_ids(i2,j2,k2)

#pragma clang loop id(i)
  for (int i = 0; i < m; i += 1)
#pragma clang loop id(j)
    for (int j = 0; j < n; j += 1)
#pragma clang loop id(k)
      for (int k = 0; k < n; k += 1)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
}

void syr2k(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(j2) pack array(A) allocate(malloc)
#pragma clang loop(i1) pack array(B) allocate(malloc)
#pragma clang loop(i1,j1,k1,i2,j2) interchange permutation(j1,k1,i1,j2,i2)
#pragma clang loop tile sizes(8,8,5) \
    floor_ids(i1,j1,k1) tile_ids(i2,j2,k2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k <= i; k++)
        C[i][k] += A[k][j] * 1.5 * B[i][j] + B[k][j] * 1.5 * A[i][j];
}

void threaded(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(i) parallelize_thread
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      for (int k = 0; k < n; k += 1)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
}

void searched(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(j,k,i) tile sizes(1024,64,16)
#pragma clang loop(i,j,k) interchange permutation(j,k,i)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      for (int k = 0; k < n; k += 1)
        C[i][j] += 1.5 * A[i][k] * B[k][j];
}

void searched_syr2k(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang loop(i,j,k) tile sizes(64,256,4)
#pragma clang loop id(i)
  for (int i = 0; i < n; i++)
#pragma clang loop id(j)
    for (int j = 0; j < m; j++)
#pragma clang loop id(k)
      for (int k = 0; k <= i; k++)
        C[i][k] += A[k][j] * 1.5 * B[i][j] + B[k][j] * 1.5 * A[i][j];
}

void named(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma clang transform vectorize on(inner) width(4)
#pragma clang transform tile on(i, j) sizes(4, 8) tile_ids(rows, inner)
  for (int i = 0; i < m; i += 1)
    for (int j = 0; j < n; j += 1)
      C[i][j] += A[j][i];
}

int main(void) {
  compare(unrolled);
  compare(tiled);
  compare(unrolled_partly);
  compare(fused);
  compare(curved);
  compare(interchanged);
  compare(reversed);
  compare(reversed_first);
  compare(reversed_last);
  compare(jammed);
  compare(dgemm);
  compare(syr2k);
  compare(threaded);
  compare(searched);
  compare(searched_syr2k);
  compare(named);
}
