/* Row pointers: rows apart, rows that coincide or overlap, ragged rows, and three levels. */
#include "case.h"

void product(int n, double **C, double **A, double *const *B) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j] / 64;
#pragma endscop
}

void ragged(int n, double **L) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 0; j < i; j++)
      if (L[i - 1][j] > L[i][j]) L[i][j] -= L[i - 1][j] / 2;
#pragma endscop
}

/* The data keep the last row from looking past the end of the table. */
void sentinel(int n, double **A) {
  for (int j = 0; j < n; j++) A[n - 1][j] = -1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (A[i][j] > 0) A[i][j] += A[i + 1][j];
#pragma endscop
}

void volume(int n, double ***V) {
#pragma scop
  for (int i = 0; i < 2; i++)
    for (int j = 1; j < n; j++)
      for (int k = 0; k < n; k++)
        V[i][j][k] += V[i][j - 1][k] * i;
#pragma endscop
}

static double **rows(double *data, int count, int apart) {
  double **table = malloc(count * sizeof *table);
  for (int at = 0; at < count; at++) table[at] = data + (count - 1 - at) * apart;
  return table;
}

int main(void) {
  EACH_SIZE(n) {
    double *X = doubles(80 * 80, 1), *Y = doubles(80 * 80, 2), *packed[40];
    double **A = rows(X, n, n), **C = rows(Y, n, n), **same = rows(Y, n, 0), **close = rows(Y, n, 1);
    product(n, C, A, A), product(n, same, A, A), product(n, close, A, A), product(n, C, C, A);
    for (int i = 0; i < n; i++) packed[i] = X + i * (i + 1) / 2;
    ragged(n, packed), ragged(n, close), sentinel(n, C);
    volume(n, (double **[]){A, C}), volume(n, (double **[]){C, C});
    free(A), free(C), free(same), free(close);
    finish(X, sizeof(double[80][80]));
    finish(Y, sizeof(double[80][80]));
  }
}
