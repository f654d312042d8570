/* All-pairs shortest paths, after Floyd and Warshall.
   Benchmark size: n=900 */

void shortest_paths(int n, int D[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        D[i][j] = D[i][k] + D[k][j] < D[i][j] ? D[i][k] + D[k][j] : D[i][j];
#pragma endscop
}
