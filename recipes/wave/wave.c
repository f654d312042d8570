/* Leapfrog steps of the wave equation in three dimensions.
   Benchmark size: steps=30,n=180 */

void wave(int steps, int n, float u[n][n][n], float v[n][n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          v[z][y][x] += 0.1f * (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x] +
                                u[z][y][x - 1] + u[z][y][x + 1] - 6 * u[z][y][x]);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          u[z][y][x] += 0.1f * v[z][y][x];
  }
#pragma endscop
}
