/* Flat subscripts: three dimensions, offsets, leading dimensions that are too short, helpers. */
#include "case.h"

#define AT(i, j) ((i) * ld + (j))

static inline size_t place(size_t i, size_t j, size_t width) { return i * width + j; }

void cube(int n, int m, const double *A, double *B) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 3; k++)
        B[(i * m + j) * 3 + k] = B[((i - 1) * m + j) * 3 + k] + A[k * n * m + j * n + n - 1 - i];
#pragma endscop
}

void halo(int n, int ld, double *A) {
#pragma scop
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++)
      A[AT(i, j)] = A[AT(i - 1, j)] * 0.5 + A[i * ld + j - 1];
#pragma endscop
}

void named_offsets(unsigned n, const double *A, double *B) {
  unsigned at;
#pragma scop
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++) {
      const double *row = A + i * (n + 2) + 1;
      double *cell = &B[i * n];
      at = i * n + j;
      cell[j] = B[at] + *(row + j) + row[j + 1];
    }
#pragma endscop
}

void helpers(size_t n, double *A) {
#pragma scop
  for (size_t i = 1; i < n; i++)
    for (size_t j = 0; j < n; j++)
      A[place(i, j, n)] += A[place(i - 1, j, n)];
#pragma endscop
}

void constant_stride(int n, double *A) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i * 32 + j] += A[(i - 1) * 32 + j];
#pragma endscop
}

void variable_length(int n, int m, double A[n + 1][m + 1]) {
  m--;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      A[i + 1][j] += j > 0 ? A[i][j - 1] : 2;
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1), *B = doubles(80 * 80, 2);
    cube(n, n + 1, A, B);
    halo(n, n + 2, A), halo(n, n / 2, A), halo(n, 0, A);
    named_offsets(n, A, B), helpers(n, A), constant_stride(n, A), variable_length(n, n + 3, B);
    finish(A, sizeof(double[80][80]));
    finish(B, sizeof(double[80][80]));
  }
}
