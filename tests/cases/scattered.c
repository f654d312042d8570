/* An index array that never repeats, which only the user can know, and a copy in another layout. */
#include "case.h"

void kernel(int n, const int *where, double *y, double phi[3][4][40]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int at = i + 1;
    y[at + 40] = i;
  }
  for (int i = 0; i < n; i++)
    for (int g = 0; g < 4; g++)
    scatter:
      y[where[i]] += phi[1][g][i] * phi[2][g][i];
#pragma endscop
}

int main(void) {
  int where[40];
  for (int at = 0; at < 40; at++) where[at] = at * 7 % 40;
  EACH_SIZE(n) {
    void *y = doubles(80, 1), *phi = doubles(480, 2);
    kernel(n, where, y, phi);
    finish(y, sizeof(double[80]));
    free(phi);
  }
}
