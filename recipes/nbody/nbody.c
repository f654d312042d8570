/* Gravitational accelerations of all particles on each other.
   Benchmark size: n=4000 */
#include <math.h>

void nbody(int n, const float *x, const float *y, const float *z, const float *mass, float *ax,
           float *ay, float *az) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      float squared = dx * dx + dy * dy + dz * dz + 1e-3f;
      float pull = mass[j] / (squared * sqrtf(squared));
      ax[i] += pull * dx;
      ay[i] += pull * dy;
      az[i] += pull * dz;
    }
#pragma endscop
}
