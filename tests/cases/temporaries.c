/* What needs no step: private, expanded and contracted temporaries, and their last values. */
#include "matrices.h"

double last, row[40];

void private(int n, int m, Matrix A, Matrix B, Matrix C) {
  int i = -1;
#pragma scop
  for (i = 0; i < n; i++) {
    last = A[i][0] * 2;
    for (int j = 0; j < m; j++)
      row[j] = last * A[i][j];
    for (int j = 0; j < m; j++)
      C[i][j] += row[m - 1 - j] * B[i][j];
  }
#pragma endscop
  printf("%d %a %a\n", i, last, row[1]);
}

void expanded(int n, int m, Matrix A, Matrix B, Matrix C) {
#pragma scop
  for (int i = 0; i < n; i++) {
    last = A[i][0] * 2;
    B[i][0] = last + 1;
  }
#pragma endscop
  printf("%a\n", last);
}

void contracted(int n, int m, Matrix A, Matrix B, Matrix C) {
  double scratch[40];
#pragma scop
  for (int i = 0; i < n; i++)
    scratch[i] = A[i][0] * 2;
  for (int i = 0; i < n; i++)
    B[i][0] = scratch[i] + 1;
#pragma endscop
}

void induction(int n, int m, Matrix A, Matrix B, Matrix C) {
  int at;
#pragma scop
  at = 0;
  for (int i = 0; i < n / 2; i++) {
    B[at][0] = A[0][i];
    at += 2;
    C[at - 1][i] = at;
  }
#pragma endscop
  printf("%d\n", at);
}

int main(void) {
  compare(private);
  compare(expanded);
  compare(contracted);
  compare(induction);
}
