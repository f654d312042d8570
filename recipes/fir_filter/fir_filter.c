/* A finite impulse response filter.
   Benchmark size: n=400000,taps=128 */

void fir_filter(int n, int taps, float *out, const float *in, const float *h) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int t = 0; t < taps; t++)
      sum += h[t] * in[i + t];
    out[i] = sum;
  }
#pragma endscop
}
