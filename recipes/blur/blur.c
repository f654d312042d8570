/* A separable 3 by 3 box blur, in two passes.
   Benchmark size: h=2000,w=3000 */

void blur(int h, int w, float out[h][w], float across[h + 2][w], float in[h + 2][w + 2]) {
#pragma scop
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      across[y][x] = (in[y][x] + in[y][x + 1] + in[y][x + 2]) * (1.0f / 3);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = (across[y][x] + across[y + 1][x] + across[y + 2][x]) * (1.0f / 3);
#pragma endscop
}
