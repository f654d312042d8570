/* Seeded arrays of any type and a digest of them, for the programs of the property test. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#ifndef LEAST_INTEGER
#define LEAST_INTEGER -60
#endif
#define UNCHECKED __attribute__((no_sanitize("address", "undefined"), unused))

/* An array of exactly `count` cells of a type, so that the sanitizer sees any stray access. */
#define FILL(type, count, seed) fill(sizeof(type), (type)0.5 != 0, count, seed)
#define FINISH(type, count, data) finish(sizeof(type), (type)0.5 != 0, count, data)

UNCHECKED static void *fill(size_t bytes, int floating, size_t count, unsigned seed) {
  char *data = malloc(bytes * count);
  for (size_t at = 0; at < count; at++) {
    seed = seed * 1664525u + 1013904223u;
    long whole = (long)(seed >> 16) % 200 + LEAST_INTEGER;
    if (!floating) memcpy(data + at * bytes, &whole, bytes);
    else if (bytes == sizeof(float)) ((float *)data)[at] = 0.5 + seed / 4294967311.0;
    else ((double *)data)[at] = 0.5 + seed / 4294967311.0;
  }
  return data;
}

/* Prints a digest of the cells, then frees them. C leaves the bits of a NaN open. */
UNCHECKED static void finish(size_t bytes, int floating, size_t count, void *data) {
  unsigned long long digest = 14695981039346656037ull;
  for (size_t at = 0; at < count; at++) {
    if (floating && (bytes == sizeof(float) ? isnan(((float *)data)[at]) : isnan(((double *)data)[at])))
      continue;
    for (size_t byte = 0; byte < bytes; byte++)
      digest = (digest ^ ((unsigned char *)data)[at * bytes + byte]) * 1099511628211ull;
  }
  printf(" %016llx", digest);
  free(data);
}

UNCHECKED static void show(double value) { printf(isnan(value) ? " nan" : " %a", value); }

/* A table of `count` rows in `data`, out of order. With `repeat`, some coincide. */
UNCHECKED static void *rows(void *data, size_t bytes, size_t count, int repeat) {
  void **table = malloc(count * sizeof *table);
  for (size_t at = 0; at < count; at++)
    table[at] = (char *)data + (count - 1 - at) / (repeat ? 2 : 1) * count * bytes;
  return table;
}

/* `count` positions below `count`, some of them equal. */
UNCHECKED static int *positions(int count) {
  int *data = malloc(count * sizeof *data);
  for (int at = 0; at < count; at++) data[at] = (at * at + 3 * at + 1) % count;
  return data;
}

/* Runs a program at each pair of sizes. No counter reaches its third argument. */
UNCHECKED static void each_size(const char *name, void (*run)(int, int, int)) {
  static const int sizes[][2] = {{0, 0}, {1, 1}, {0, 3}, {3, 0},  {2, 5},   {5, 4},
                                 {8, 8}, {9, 7}, {6, 13}, {16, 17}, {35, 33}};
  printf("%s", name);
  for (size_t at = 0; at < sizeof sizes / sizeof *sizes; at++)
    run(sizes[at][0], sizes[at][1], MAX(MAX(sizes[at][0], sizes[at][1]), 3));
  printf("\n");
}
