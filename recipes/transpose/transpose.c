/* Adds the transpose of one matrix to another.
   Benchmark size: n=2500 */

void transpose(int n, double A[n][n], double B[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] += B[j][i];
#pragma endscop
}
