/* The cheapest way to cut each interval in two, again and again.
   Benchmark size: n=1200 */

void best_splits(int n, int cost[n][n]) {
#pragma scop
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 2; j < n; j++)
      for (int k = i + 1; k < j; k++)
        cost[i][j] = cost[i][k] + cost[k][j] < cost[i][j] ? cost[i][k] + cost[k][j] : cost[i][j];
#pragma endscop
}
