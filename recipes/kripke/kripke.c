/* The scattering term of a particle transport sweep, after the Kripke proxy application. A flux is
   indexed by direction (its moment), energy group and zone. Zones mix materials through index
   arrays, so tuning needs the real inputs that `main` supplies. */
#include <stdio.h>

#ifndef ZONES
#define ZONES 2048
#endif
enum { MOMENTS = 25, ORDERS = 5, GROUPS = 16, MATERIALS = 3 };

static double phi[MOMENTS][GROUPS][ZONES], phi_out[MOMENTS][GROUPS][ZONES];
static double sigs[MATERIALS][ORDERS][GROUPS][GROUPS], fraction[2 * ZONES];
static int order[MOMENTS], first[ZONES + 1], material[2 * ZONES];

void scattering(int moments, int groups, int zones) {
#pragma @Locus loop=scattering
  for (int nm = 0; nm < moments; nm++)
    for (int g = 0; g < groups; g++)
      for (int gp = 0; gp < groups; gp++)
        for (int zone = 0; zone < zones; zone++) {
          double incoming = phi[nm][gp][zone], outgoing = phi_out[nm][g][zone];
          for (int mix = first[zone]; mix < first[zone + 1]; mix++)
            outgoing += sigs[material[mix]][order[nm]][g][gp] * incoming * fraction[mix];
          phi_out[nm][g][zone] = outgoing;
        }
}

int main(void) {
  for (int nm = 0; nm < MOMENTS; nm++)
    while ((order[nm] + 1) * (order[nm] + 1) <= nm) order[nm]++;
  for (int zone = 0; zone < ZONES; zone++) first[zone + 1] = first[zone] + 1 + (zone % 5 == 0);
  for (int mix = 0; mix < 2 * ZONES; mix++) {
    material[mix] = mix % MATERIALS;
    fraction[mix] = 1.0 / (1 + mix % 7);
  }
  for (int nm = 0; nm < MOMENTS; nm++)
    for (int g = 0; g < GROUPS; g++) {
      for (int zone = 0; zone < ZONES; zone++) phi[nm][g][zone] = 1.0 / (1 + nm + 3 * g + zone);
      for (int gp = 0; gp < GROUPS; gp++)
        sigs[nm % MATERIALS][nm % ORDERS][g][gp] = 1.0 / (2 + nm + g + 2 * gp);
    }

  scattering(MOMENTS, GROUPS, ZONES);

  for (int nm = 0; nm < MOMENTS; nm++)
    for (int g = 0; g < GROUPS; g++)
      for (int zone = 0; zone < ZONES; zone += 1 + ZONES / 40) printf("%a\n", phi_out[nm][g][zone]);
}
