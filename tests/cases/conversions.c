/* Promotions, conversions, chained assignments, library calls and pure functions. */
#include "case.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef float real;
enum { SHIFT = 3, MASK = (1 << SHIFT) - 1 };
static const double gain = 1.5;

static inline uint8_t clamp(int value) {
  int low = value < 0 ? 0 : value;
  if (low > 255) low = 255;
  return low;
}

static real blend(real a, const real *b, int at) { return a * gain + b[at]; }

void kernel(int n, uint8_t *bytes, int16_t *words, real *reals, long double *wide, long long seed) {
  bool flag = false;
#pragma scop
  real last = 0;
  for (int i = 0; i < n; i++) {
    int16_t twice = bytes[i] * 300;
    bytes[i] += bytes[i] << SHIFT;
    words[i] = bytes[n + i] = clamp(twice / 7 - 'a') ^ (~words[i] & MASK);
    if (words[i] % 3) reals[i] = blend(-words[i], reals, i) * 0.1f;
    else reals[i] = sqrtf(fabsf(reals[i])) + (unsigned)(i - 5) / sizeof(real);
    wide[i] = fmax(reals[i], -INFINITY) / 3.0L + (seed >> (i & 7)) + isnan(reals[i]);
    words[n + i] = (i < 3u) + abs(twice) % 0x1F + !bytes[i] + (char)bytes[i];
  }
  for (int i = 0; i < n; i++) {
    double pair[3] = {reals[i], 2};
    flag = reals[i] - 1, last += pair[i % 3];
  }
#pragma endscop
  printf("%d %a ", flag, last);
}

int main(void) {
  EACH_SIZE(n) {
    uint8_t *bytes = doubles(20, 1);
    int16_t *words = doubles(20, 2);
    real reals[40];
    long double wide[40];
    for (int i = 0; i < n; i++) reals[i] = i - 2.5f;
    kernel(n, bytes, words, reals, wide, INT64_MAX / 3);
    for (int i = 0; i < n; i++) printf("%a %La ", reals[i], wide[i]);
    finish(bytes, 160);
    finish(words, 160);
  }
}
