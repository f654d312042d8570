/* Prints one core's GFLOP/s, then the GB/s at which it reads as many bytes as each argument says.
   WIDTH is the size of a vector, and CHAINS how many sums keep the arithmetic units busy. */
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef double reals __attribute__((vector_size(WIDTH)));
typedef long words __attribute__((vector_size(WIDTH)));

static volatile double seed = 0.5, sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Each probe returns the operations or the bytes that it got through. */
static double compute(void) {
  const long rounds = 200000;
  reals zero = {0}, factor = zero + seed, sums[CHAINS];
#pragma GCC unroll 32
  for (int k = 0; k < CHAINS; k++) sums[k] = factor + (double)k;
  for (long round = 0; round < rounds; round++)
#pragma GCC unroll 32
    for (int k = 0; k < CHAINS; k++) sums[k] = sums[k] * factor + factor;
#pragma GCC unroll 32
  for (int k = 0; k < CHAINS; k++) zero += sums[k];
  for (unsigned lane = 0; lane < WIDTH / sizeof(double); lane++) sink += zero[lane];
  return 2.0 * rounds * CHAINS * (WIDTH / sizeof(double));
}

static double load(const volatile words *data, long count) {
  const long rounds = 1 + (1 << 20) / count;
  for (long round = 0; round < rounds; round++)
    for (const volatile words *at = data; at < data + count; at += 8)
#pragma GCC unroll 8
      for (int k = 0; k < 8; k++) (void)at[k];
  return (double)rounds * count * WIDTH;
}

static void print_best(const words *data, long count) {
  double best = 0, first = now();
  for (int turn = 0; turn < 3 || now() - first < 0.02; turn++) {
    double start = now(), amount = data ? load(data, count) : compute();
    double rate = amount / (now() - start);
    if (rate > best) best = rate;
  }
  printf("%.1f\n", best * 1e-9);
}

int main(int argc, char **argv) {
  print_best(NULL, 0);
  for (int at = 1; at < argc; at++) {
    long count = (atol(argv[at]) / WIDTH / 8 + 1) * 8;
    void *data;
    if (posix_memalign(&data, 4096, count * WIDTH)) return 1;
    print_best(memset(data, 1, count * WIDTH), count);
    free(data);
  }
  return 0;
}
