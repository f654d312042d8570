/* Scaled products of queries and keys, head by head.
   Benchmark size: heads=12,n=512,d=64 */

void attention_scores(int heads, int n, int d, float scale, float S[heads][n][n],
                      float Q[heads][n][d], float K[heads][n][d]) {
#pragma scop
  for (int h = 0; h < heads; h++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float dot = 0;
        for (int k = 0; k < d; k++)
          dot += Q[h][i][k] * K[h][j][k];
        S[h][i][j] = scale * dot;
      }
#pragma endscop
}
