/* Arrays of structures, nested members, and sizes that a written array may cover. */
#include "case.h"

typedef struct {
  double mass;
  struct { double x, y; } at;
  double speed[2];
  int kind;
} Body;

struct Counts { int n, *cells; };
int limit;

void move(int n, Body *bodies, double step) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2; j++) {
      Body *body = &bodies[i];
      body->at.x += step * body->speed[j];
      bodies[i].speed[j] /= (*body).mass + bodies[i].at.y;
    }
#pragma endscop
}

void shrink(struct Counts *counts, int *all) {
#pragma scop
  for (int i = 0; i < (*counts).n; i++)
    for (int j = 0; j < limit; j++) all[0] -= 1;
#pragma endscop
}

void never_followed(int n, const struct Counts *counts) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < counts->n; j++) counts->cells[j] += i;
#pragma endscop
}

int main(void) {
  EACH_SIZE(n) {
    Body *bodies = doubles(6 * 40, 1);
    int cells[40] = {100};
    struct Counts counts = {n, cells}, *gone = malloc(1);
    move(n, bodies, 0.25);
    never_followed(n, &counts), never_followed(0, gone), never_followed(0, NULL);
    limit = 3;
    shrink(&counts, cells), shrink(&counts, &counts.n), shrink(&counts, &limit);
    printf("%d %d %d %d ", cells[0], cells[1], counts.n, limit);
    free(gone);
    finish(bodies, 40 * sizeof *bodies);
  }
}
