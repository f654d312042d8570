/* A 3 by 3 convolution layer, channels first.
   Benchmark size: filters=64,channels=64,h=112,w=112 */

void convolution(int filters, int channels, int h, int w, float out[filters][h][w],
                 float in[channels][h + 2][w + 2], float weight[filters][channels][3][3]) {
#pragma scop
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              out[f][y][x] += weight[f][c][dy][dx] * in[c][y + dy][x + dx];
#pragma endscop
}
