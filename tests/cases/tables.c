/* Dynamic programming, with choices that store and offsets that are read from memory. */
#include "case.h"

void knapsack(int n, int room, int best[n + 1][room + 1], const int *weight, const int *value) {
#pragma scop
  for (int i = 1; i <= n; i++)
    for (int c = 0; c <= room; c++)
      if (weight[i - 1] <= c && best[i - 1][c - weight[i - 1]] + value[i - 1] > best[i - 1][c])
        best[i][c] = best[i - 1][c - weight[i - 1]] + value[i - 1];
      else
        best[i][c] = best[i - 1][c];
#pragma endscop
}

void routes(int n, int length[n][n], int via[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (length[i][k] + length[k][j] < length[i][j]) {
          length[i][j] = length[i][k] + length[k][j];
          via[i][j] = via[k][j];
        }
#pragma endscop
}

void palindromes(int n, int table[n][n], const int *text) {
#pragma scop
  for (int span = 2; span < n; span++)
    for (int i = 0; i < n - span; i++) {
      int j = i + span, longer = table[i + 1][j] > table[i][j - 1] ? table[i + 1][j] : table[i][j - 1];
      int inner = table[i + 1][j - 1] + 2;
      table[i][j] = text[i] == text[j] ? inner : longer;
    }
#pragma endscop
}

void squares(int n, int side[n][n], int mark[n][n]) {
#pragma scop
  for (int i = n - 2; i >= 0; i--)
    for (int j = n - 2; j >= 0; j--) {
      int least = side[i + 1][j] < side[i][j + 1] ? side[i + 1][j] : side[i][j + 1];
      least = side[i + 1][j + 1] < least ? side[i + 1][j + 1] : least;
      side[i][j] = mark[i][j] > 2 ? least + 1 : 0;
    }
#pragma endscop
}

void neighbours(int n, int near[n], int sum[n], const int *x, int *pairs) {
#pragma scop
  int count = 0;
  for (int i = 0; i < n; i++) {
    near[i] = 0;
    sum[i] = 0;
    for (int j = 0; j < n; j++) {
      int gap = x[i] - x[j];
      if (gap * gap < 9) {
        near[i]++;
        sum[i] += gap;
      }
      if (gap == 0) count++;
    }
  }
  pairs[0] = count;
#pragma endscop
}

static int *small(int count, int seed) {
  int *cells = malloc(count * sizeof *cells + 1);
  for (int at = 0; at < count; at++) cells[at] = (at * 7 + seed * at / 5) % 19;
  return cells;
}

int main(void) {
  EACH_SIZE(n) {
    int cells = (n + 1) * (n + 1), pairs;
    void *a = small(cells, 1), *b = small(cells, 2), *x = small(n, 3), *y = small(n, 4);
    knapsack(n, n, a, x, y);
    routes(n, b, a);
    palindromes(n, a, x);
    squares(n, b, a);
    neighbours(n, a, y, x, &pairs);
    printf("%d\n", pairs);
    finish(a, cells * sizeof(int));
    finish(b, cells * sizeof(int));
    finish(y, n * sizeof(int));
    finish(x, 0);
  }
}
