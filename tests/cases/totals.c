/* Reductions that threads can share, into one cell or into many. */
#include <limits.h>

#include "case.h"

long total;

void kernel(int n, const int *x, int *rows, int *most, int *columns) {
#pragma scop
  for (int i = 0; i < n; i++) {
  whole:
    total += x[i];
    most[0] = x[i] > most[0] ? x[i] : most[0];
  }
  for (int i = 0; i < n; i++) {
    int sum = i;
    for (int j = 0; j < n; j++)
    row:
      sum += x[j];
    rows[i] = sum;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
    column:
      columns[j] += i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
    histogram:
      columns[(x[i] ^ j) & 7] -= 1 + j;
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    int x[40], most = INT_MIN, *rows = calloc(40, sizeof(int)), *columns = calloc(40, sizeof(int));
    for (int at = 0; at < 40; at++) x[at] = (at % 2 ? 1 : -1) * (INT_MAX / 2 - at * at);
    kernel(n, x, rows, &most, columns);
    printf("%ld %d\n", total, most);
    finish(rows, sizeof(int[40]));
    finish(columns, sizeof(int[40]));
  }
}
