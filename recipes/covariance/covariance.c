/* Sample covariance of the columns of X, upper triangle.
   Benchmark size: samples=1200,n=900 */

void covariance(int samples, int n, double X[samples][n], double mean[n], double C[n][n]) {
#pragma scop
  for (int a = 0; a < n; a++) {
    mean[a] = 0;
    for (int s = 0; s < samples; s++)
      mean[a] += X[s][a];
    mean[a] /= samples;
  }
  for (int a = 0; a < n; a++)
    for (int b = a; b < n; b++) {
      C[a][b] = 0;
      for (int s = 0; s < samples; s++)
        C[a][b] += (X[s][a] - mean[a]) * (X[s][b] - mean[b]);
      C[a][b] /= samples - 1;
    }
#pragma endscop
}
