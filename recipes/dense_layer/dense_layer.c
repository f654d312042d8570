/* A fully connected layer with bias and rectifier, on flat arrays.
   Benchmark size: batch=512,inputs=1024,outputs=768 */

void dense_layer(int batch, int inputs, int outputs, float *y, const float *x, const float *weight,
                 const float *bias) {
#pragma scop
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float sum = bias[o];
      for (int i = 0; i < inputs; i++)
        sum += x[b * inputs + i] * weight[o * inputs + i];
      y[b * outputs + o] = sum > 0 ? sum : 0;
    }
#pragma endscop
}
