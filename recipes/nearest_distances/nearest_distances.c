/* Squared distances from each point to each centre.
   Benchmark size: points=8000,centres=200,d=96 */

void nearest_distances(int points, int centres, int d, float *distance, const float *point,
                       const float *centre) {
#pragma scop
  for (int p = 0; p < points; p++)
    for (int c = 0; c < centres; c++) {
      float sum = 0;
      for (int k = 0; k < d; k++) {
        float gap = point[p * d + k] - centre[c * d + k];
        sum += gap * gap;
      }
      distance[p * centres + c] = sum;
    }
#pragma endscop
}
