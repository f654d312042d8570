/* What stays outside is refused at its place, and does not stop the one region that is fine. */
#include "case.h"

volatile int sensor;
struct { unsigned low : 3; } flags;
int calls;

static int counted(int i) { calls++; return i; }
static int factorial(int i) { return i ? i * factorial(i - 1) : 1; }

void fine(int n, double A[80][80]) {
#pragma @Locus loop=columns
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[j][i] *= 2;
}

void refused(int n, double *x) {
#pragma scop
  while (n > 0) x[--n] = 0;
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) { if (x[i] > 1) goto next; x[i] = 0; next:; }
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) { if (x[i] > 1) break; x[i] = 0; }
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = rand();
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = counted(i);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = factorial(i);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = sensor;
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = flags.low;
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) x[i] = 2 * (calls = i);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) { *x = 1; x += 2; }
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) { double *p = x + n; n--; *p = 1; }
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) { static double sum; sum += x[i]; }
#pragma endscop
#pragma scop
#pragma omp for
  for (int i = 0; i < n; i++) x[i] = 0;
#pragma endscop
#pragma scop
#pragma omp parallel for lastprivate(calls)
  for (int i = 0; i < n; i++) calls = x[i];
#pragma endscop
#pragma scop
#define LATE 2
  for (int i = 0; i < n; i++) x[i] = LATE;
#pragma endscop
#pragma scop
  x[0] = 1;
}

int main(void) {
  EACH_SIZE(n) {
    void *A = doubles(80 * 80, 1);
    fine(n, A);
    finish(A, sizeof(double[80][80]));
  }
}
