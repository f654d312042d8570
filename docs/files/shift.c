void shift(int n, double A[n + 1][n]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      A[i][j] = A[i + 1][j - 1] + 1;
#pragma endscop
}
