/* A contraction of two four-index tensors over two indices.
   Benchmark size: n=32 */

void tensor_contraction(int n, double R[n][n][n][n], double T[n][n][n][n], double V[n][n][n][n]) {
#pragma scop
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int c = 0; c < n; c++)
            for (int k = 0; k < n; k++)
              R[a][b][i][j] += T[a][c][i][k] * V[k][b][c][j];
#pragma endscop
}
