/* Tables in which each cell takes the best split of its interval, large enough for whole tiles. */
#include "case.h"

void by_length(int n, int m[n + 1][n + 1], const int p[n + 1]) {
#pragma scop
  for (int length = 2; length <= n; length++)
    for (int i = 1; i <= n - length + 1; i++) {
      int j = i + length - 1;
      m[i][j] = 1 << 30;
      for (int k = i; k < j; k++) {
        int cost = m[i][k] + m[k + 1][j] + p[i - 1] * p[k] * p[j];
        if (cost < m[i][j]) m[i][j] = cost;
      }
    }
#pragma endscop
}

void by_column(int n, int c[n + 1][n + 1], const int w[n + 1]) {
#pragma scop
  for (int j = 1; j <= n; j++)
    for (int i = j - 1; i >= 0; i--) {
      int best = 1 << 30;
      for (int k = i; k < j; k++) {
        int cost = c[i][k] + c[k + 1][j];
        if (cost < best) best = cost;
      }
      c[i][j] = best + w[i] + w[j];
    }
#pragma endscop
}

int main(void) {
  EACH_SIZE(size) {
    int n = 4 * size, *weights = malloc((n + 1) * sizeof(int));
    size_t cells = (n + 1) * (n + 1);
    void *m = calloc(cells, sizeof(int)), *c = calloc(cells, sizeof(int));
    for (int at = 0; at <= n; at++) weights[at] = 1 + at * at % 23;
    by_length(n, m, weights);
    by_column(n, c, weights);
    finish(m, cells * sizeof(int));
    finish(c, cells * sizeof(int));
    finish(weights, 0);
  }
}
