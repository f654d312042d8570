/* Each way that lanes get their cells: slid, spaced, reversed, transposed, widened, masked by a
   test, and folded into partial results. Rows are long enough to be aligned, at every offset. */
#include "case.h"

#include <math.h>

enum { ROWS = 20, LONG = 150 };

void kernel(int n, int rows, double *out, const double *in, double (*M)[LONG], int *whole,
            unsigned char *bytes, int *totals) {
  int sum = 0, least = 1000;
#pragma scop
  for (int i = 1; i < n; i++)
    out[i] = in[i - 1] + in[i] * in[i + 1] - in[i + 3];
  for (int i = 0; i < n / 3; i++)
    out[3 * i + 1] = sqrt(in[2 * i]) - in[n - i];
  for (int i = 0; i < n; i++)
    if (in[i] > 1) {
      out[i] /= in[i];
      whole[i] = 1000 / (1 + bytes[i]);
    } else {
      whole[i] = (int)(40 * in[i]) - bytes[i];
      out[i] = out[i] < in[i] ? in[i] * out[i] : in[i];
    }
  for (int i = 0; i < n; i++)
    bytes[i] = (unsigned char)(whole[i] * 3 + bytes[i]);
  for (int i = 0; i < n; i++) {
    sum -= whole[i] * bytes[i];
    least = whole[i] < least ? whole[i] : least;
  }
  for (int i = 0; i < rows; i++)
    for (int j = 1; j < n; j++)
      M[i][j] += 0.5 * M[i][j - 1];
#pragma endscop
  totals[0] = sum, totals[1] = least;
}

int main(void) {
  for (int n = 0; n < LONG; n += n < 20 ? 1 : 7) {
    int offset = n % 8;
    double *out = doubles(n + offset, 1), *in = doubles(n + 3, 2);
    void *M = doubles(ROWS * LONG, 3);
    int *whole = calloc(n, sizeof *whole), *totals = calloc(2, sizeof *totals);
    unsigned char *bytes = malloc(n);
    for (int at = 0; at < n; at++)
      bytes[at] = (unsigned char)(at * 37);
    kernel(n, n % ROWS, out + offset, in, M, whole, bytes, totals);
    finish(out, (n + offset) * sizeof *out);
    finish(M, sizeof(double[ROWS][LONG]));
    finish(whole, n * sizeof *whole);
    finish(bytes, n);
    finish(totals, 2 * sizeof *totals);
    free(in);
  }
}
