/* Subscripts, bounds and tests that come from memory, with arrays apart and overlapping. */
#include "case.h"

void sparse(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  int i, k;
#pragma scop
  for (i = 0; i < n; i++) {
    double sum = 0;
    for (k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
#pragma endscop
}

void scatter(int n, const int *to, const double *x, double *y) {
#pragma scop
  for (int i = 0; i < n; i++) {
    if (i == 2) continue;
    int cell = to[i];
    if (y[to[i]] < x[i]) y[to[i]] = x[i];
    y[cell + 1] += x[i];
  }
#pragma endscop
}

int compact(int n, const double *x, double *y) {
  int count = 0;
#pragma scop
  for (int i = 0; i < n; i++)
    if (x[i] > 1) {
      y[count] = x[i];
      count++;
    }
#pragma endscop
  return count;
}

void guarded(int n, const double *x, double *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (y[i] > 1) {
      for (int j = 0; j < n; j++) y[j] -= x[i] / 8;
    } else if (x[i] > 1) {
      for (int j = i; j < n; j++) y[j] += x[j] / 8;
    } else
      y[i] = 1.25;
#pragma endscop
}

int doubling(int n, double *y) {
  int step = -1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (step = 1; step < n; step *= 2) y[i] += y[i + step];
#pragma endscop
  return step;
}

int main(void) {
  EACH_SIZE(n) {
    double *x = doubles(200, 1), *y = doubles(200, 2);
    int *start = calloc(n + 1, sizeof *start);
    for (int i = 0; i < n; i++) start[i + 1] = start[i] + i % 4;
    int *column = malloc(start[n] * sizeof *column), *to = malloc(n * sizeof *to);
    for (int k = 0; k < start[n]; k++) column[k] = k * 7 % n;
    for (int i = 0; i < n; i++) to[i] = i * i % n;
    sparse(n, start, column, x + 100, x, y), sparse(n, start, column, x, y, y + n / 2);
    scatter(n, to, x, y), scatter(n, to, y + 1, y);
    printf("%d ", compact(n, x, y));
    printf("%d ", compact(n, y, y + 1));
    guarded(n, x, y), guarded(n, y, y);
    printf("%d ", doubling(n, y));
    free(start), free(column), free(to);
    finish(x, sizeof(double[200]));
    finish(y, sizeof(double[200]));
  }
}
