/* Kripke's scattering kernel, as Locus's talk has it. */
#include "case.h"

void scatter(int moments, int groups, int zones, const int *start, const int *material,
             const int *coefficient, const double *fraction, double sigs[2][2][3][3],
             double phi[4][3][40], double phi_out[4][3][40]) {
#pragma scop
  for (int nm = 0; nm < moments; nm++)
    for (int g = 0; g < groups; g++)
      for (int gp = 0; gp < groups; gp++)
        for (int zone = 0; zone < zones; zone++)
          for (int mix = start[zone]; mix < start[zone + 1]; mix++)
            phi_out[nm][g][zone] +=
                sigs[material[mix]][coefficient[nm]][g][gp] * phi[nm][gp][zone] * fraction[mix];
#pragma endscop
}

int main(void) {
  int start[41], material[60], coefficient[] = {0, 1, 1, 1};
  for (int at = 0; at <= 40; at++) start[at] = at * 3 / 2;
  for (int at = 0; at < 60; at++) material[at] = at % 3 == 0;
  EACH_SIZE(n) {
    void *fraction = doubles(60, 1), *sigs = doubles(36, 2);
    void *phi = doubles(480, 3), *phi_out = doubles(480, 4);
    scatter(n % 5, 3, n, start, material, coefficient, fraction, sigs, phi, phi_out);
    finish(phi_out, sizeof(double[480]));
    free(fraction);
    free(sigs);
    free(phi);
  }
}
