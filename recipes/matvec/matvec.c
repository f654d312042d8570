/* Matrix-vector product with the matrix stored by columns: A += C B.
   Benchmark size: n=2000 */

void matvec(int n, double A[n], double C[n][n], double B[n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i] += C[j][i] * B[j];
#pragma endscop
}
