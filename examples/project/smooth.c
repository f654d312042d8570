#include "smooth.h"

void smooth(int n, double from[n][n], double to[n][n]) {
#pragma scop
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1] + WEIGHT * from[i][j]) / (4 + WEIGHT);
#pragma endscop
}
