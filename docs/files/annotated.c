void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
#pragma clang loop(i2) pack array(B)
#pragma clang loop(j2, k2) interchange permutation(k2, j2)
#pragma clang loop tile sizes(64, 256, 64) floor_ids(i1, j1, k1) tile_ids(i2, j2, k2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
