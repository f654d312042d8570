/* A transport sweep's scattering term: a loop over each zone's materials, inside loops that move. */
#include "case.h"

typedef struct {
  int moments, groups, zones;
  const int *first, *count, *material, *order;
  const double *fraction, *sigma;
} Mesh;

void scatter(const Mesh *mesh, const double *phi, double *out) {
  const int G = mesh->groups, Z = mesh->zones;
#pragma @Locus loop=scattering
  for (int nm = 0; nm < mesh->moments; ++nm)
    for (int g = 0; g < G; ++g)
      for (int gp = 0; gp < G; ++gp)
        for (int zone = 0; zone < Z; ++zone)
          for (int mix = mesh->first[zone]; mix < mesh->first[zone] + mesh->count[zone]; ++mix) {
            int material = mesh->material[mix], n = mesh->order[nm];
            int to = nm * G * Z + g * Z + zone, from = nm * G * Z + gp * Z + zone;
            out[to] += mesh->sigma[((n * G + g) * G + gp) * 2 + material] * phi[from] * mesh->fraction[mix];
          }
}

int main(void) {
  int first[40], count[40], material[80], order[] = {0, 1, 1};
  for (int zone = 0; zone < 40; zone++) first[zone] = 2 * zone, count[zone] = zone % 3;
  for (int mix = 0; mix < 80; mix++) material[mix] = mix / 3 % 2;
  EACH_SIZE(n) {
    double *phi = doubles(600, 1), *out = doubles(600, 2);
    Mesh mesh = {3, 4, n, first, count, material, order, phi, phi + 100};
    scatter(&mesh, phi, out), scatter(&mesh, out, out);
    finish(phi, sizeof(double[600]));
    finish(out, sizeof(double[600]));
  }
}
