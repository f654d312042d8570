#include <stdio.h>
#include <stdlib.h>

#include "smooth.h"

int main(int count, char **words) {
  int n = count > 1 ? atoi(words[1]) : 200;
  if (n < 1) return 2;
  double (*from)[n] = calloc(n, sizeof *from), (*to)[n] = calloc(n, sizeof *to);
  if (!from || !to) return 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) from[i][j] = (7 * i + j) % 11;
  smooth(n, from, to);
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += to[i][j] * (j + 1);
  printf("%.17g\n", sum);
  return 0;
}
