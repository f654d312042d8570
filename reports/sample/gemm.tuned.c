/* Written by Tilewright for region gemm. */
#define tw_min(a, b) ((a) < (b) ? (a) : (b))
#define tw_first_lanes(n) ((n) >= 64 ? ~0UL : (n) <= 0 ? 0UL : (1UL << ((n) & 63)) - 1)
typedef double tw_f64x8 __attribute__((__vector_size__(64), __aligned__(8)));
#if defined(__AVX512VL__)
#define tw_load_f64x8(at, mask) ((tw_f64x8)__builtin_ia32_loadupd512_mask((const void *)(at), (tw_f64x8){0}, mask))
#else
#define tw_load_f64x8(at, mask) __extension__({ \
  tw_f64x8 tw_got = {0}; \
  for (int tw_lane = 0; tw_lane < 8; tw_lane++) \
    if ((mask) >> tw_lane & 1) tw_got[tw_lane] = ((const double *)(at))[tw_lane]; \
  tw_got; })
#endif
#if defined(__AVX512VL__)
#define tw_store_f64x8(at, mask, value) __builtin_ia32_storeupd512_mask((void *)(at), (tw_f64x8)(value), mask)
#else
#define tw_store_f64x8(at, mask, value) do { \
  tw_f64x8 tw_put = (value); \
  for (int tw_lane = 0; tw_lane < 8; tw_lane++) \
    if ((mask) >> tw_lane & 1) ((double *)(at))[tw_lane] = tw_put[tw_lane]; \
  } while (0)
#endif
#define tw_floor_div(a, b) (((a) < 0 ? (a) - (b) + 1 : (a)) / (b))
#define tw_max(a, b) ((a) > (b) ? (a) : (b))

__attribute__((__noinline__)) static void tw_gemm_nest(
    long m, long n, long p, double (*__restrict C)[n], double beta, double alpha,
    const double (*__restrict A)[p], const double (*__restrict B)[n],
    double (*__restrict A_copy)[136], double (*__restrict B_copy)[128][32]) {
  if (n > 0) {
    for (long i = 0; i < m; i++) {
      {
        long j = 0;
        if (j <= n - 49) j -= (long)((unsigned long)((double *)C + (i * n + j)) / 8 % 8);
        for (; j < tw_min(0, n); j += 8) {
          const unsigned long tw_mask1 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(n - j) & ~tw_first_lanes(-j);
          if (tw_mask1) {
            tw_store_f64x8((double *)C + (i * n + j), tw_mask1, tw_load_f64x8((double *)C + (i * n + j), tw_mask1) * beta);
          }
        }
        for (; j < n - 7; j += 8) {
          *(tw_f64x8 *)&C[i][j] = *(const tw_f64x8 *)&C[i][j] * beta;
        }
        for (; j < n; j += 8) {
          const unsigned long tw_mask2 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(n - j);
          tw_store_f64x8((double *)C + (i * n + j), tw_mask2, tw_load_f64x8((double *)C + (i * n + j), tw_mask2) * beta);
        }
      }
    }
  }
  if (m > 0 && n > 0) {
    for (long k_tile = 0; k_tile <= tw_floor_div(p - 1, 128); k_tile++) {
      for (long i_tile = 0; i_tile <= tw_floor_div(m - 1, 3840); i_tile++) {
        for (long at1 = 3840 * i_tile; at1 <= tw_min(3840 * i_tile + 3839, m - 1); at1++) {
          {
            long at2 = 128 * k_tile;
            for (; at2 <= tw_min(128 * k_tile + 120, p - 8); at2 += 8) {
              *(tw_f64x8 *)&A_copy[at1 - 3840 * i_tile][at2 - 128 * k_tile] = alpha * *(const tw_f64x8 *)&A[at1][at2];
            }
            for (; at2 <= tw_min(128 * k_tile + 127, p - 1); at2 += 8) {
              const unsigned long tw_mask3 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(128 * k_tile - at2 + 128) & tw_first_lanes(p - at2);
              tw_store_f64x8((double *)A_copy + ((at1 - 3840 * i_tile) * 136 + (at2 - 128 * k_tile)), tw_mask3, alpha * tw_load_f64x8((double *)A + (at1 * p + at2), tw_mask3));
            }
          }
        }
        for (long j_tile = 0; j_tile <= tw_floor_div(n - 1, 192); j_tile++) {
          for (long at1 = 128 * k_tile; at1 <= tw_min(128 * k_tile + 127, p - 1); at1++) {
            for (long panel = 6 * j_tile; panel <= tw_min(6 * j_tile + 5, tw_floor_div(n - 1, 32)); panel++) {
              {
                long at2 = 32 * panel;
                for (; at2 <= tw_min(32 * panel + 24, n - 8); at2 += 8) {
                  *(tw_f64x8 *)&B_copy[panel - 6 * j_tile][at1 - 128 * k_tile][at2 - 32 * panel] = *(const tw_f64x8 *)&B[at1][at2];
                }
                for (; at2 <= tw_min(32 * panel + 31, n - 1); at2 += 8) {
                  const unsigned long tw_mask4 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(32 * panel - at2 + 32) & tw_first_lanes(n - at2);
                  tw_store_f64x8((double *)B_copy + (((panel - 6 * j_tile) * 128 + (at1 - 128 * k_tile)) * 32 + (at2 - 32 * panel)), tw_mask4, tw_load_f64x8((double *)B + (at1 * n + at2), tw_mask4));
                }
              }
            }
          }
          {
            long i = 3840 * i_tile;
            for (; i <= tw_min(3840 * i_tile + 3835, m - 5); i += 5) {
              for (long j_tile2 = 6 * j_tile; j_tile2 <= tw_min(6 * j_tile + 5, tw_floor_div(n - 1, 32)); j_tile2++) {
                {
                  long j = 32 * j_tile2;
                  for (; j <= tw_min(32 * j_tile2, n - 32); j += 32) {
                    tw_f64x8 C_reg_0_0 = {0};
                    tw_f64x8 C_reg_0_1 = {0};
                    tw_f64x8 C_reg_0_2 = {0};
                    tw_f64x8 C_reg_0_3 = {0};
                    tw_f64x8 C_reg_1_0 = {0};
                    tw_f64x8 C_reg_1_1 = {0};
                    tw_f64x8 C_reg_1_2 = {0};
                    tw_f64x8 C_reg_1_3 = {0};
                    tw_f64x8 C_reg_2_0 = {0};
                    tw_f64x8 C_reg_2_1 = {0};
                    tw_f64x8 C_reg_2_2 = {0};
                    tw_f64x8 C_reg_2_3 = {0};
                    tw_f64x8 C_reg_3_0 = {0};
                    tw_f64x8 C_reg_3_1 = {0};
                    tw_f64x8 C_reg_3_2 = {0};
                    tw_f64x8 C_reg_3_3 = {0};
                    tw_f64x8 C_reg_4_0 = {0};
                    tw_f64x8 C_reg_4_1 = {0};
                    tw_f64x8 C_reg_4_2 = {0};
                    tw_f64x8 C_reg_4_3 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0_0 = *(const tw_f64x8 *)&C[i][j];
                    __builtin_prefetch((double *)C + (i * n + (j + 40)));
                    C_reg_0_1 = *(const tw_f64x8 *)&C[i][j + 8];
                    __builtin_prefetch((double *)C + (i * n + (j + 48)));
                    C_reg_0_2 = *(const tw_f64x8 *)&C[i][j + 16];
                    __builtin_prefetch((double *)C + (i * n + (j + 56)));
                    C_reg_0_3 = *(const tw_f64x8 *)&C[i][j + 24];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 32)));
                    C_reg_1_0 = *(const tw_f64x8 *)&C[i + 1][j];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 40)));
                    C_reg_1_1 = *(const tw_f64x8 *)&C[i + 1][j + 8];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 48)));
                    C_reg_1_2 = *(const tw_f64x8 *)&C[i + 1][j + 16];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 56)));
                    C_reg_1_3 = *(const tw_f64x8 *)&C[i + 1][j + 24];
                    __builtin_prefetch((double *)C + ((i + 2) * n + (j + 32)));
                    C_reg_2_0 = *(const tw_f64x8 *)&C[i + 2][j];
                    __builtin_prefetch((double *)C + ((i + 2) * n + (j + 40)));
                    C_reg_2_1 = *(const tw_f64x8 *)&C[i + 2][j + 8];
                    __builtin_prefetch((double *)C + ((i + 2) * n + (j + 48)));
                    C_reg_2_2 = *(const tw_f64x8 *)&C[i + 2][j + 16];
                    __builtin_prefetch((double *)C + ((i + 2) * n + (j + 56)));
                    C_reg_2_3 = *(const tw_f64x8 *)&C[i + 2][j + 24];
                    __builtin_prefetch((double *)C + ((i + 3) * n + (j + 32)));
                    C_reg_3_0 = *(const tw_f64x8 *)&C[i + 3][j];
                    __builtin_prefetch((double *)C + ((i + 3) * n + (j + 40)));
                    C_reg_3_1 = *(const tw_f64x8 *)&C[i + 3][j + 8];
                    __builtin_prefetch((double *)C + ((i + 3) * n + (j + 48)));
                    C_reg_3_2 = *(const tw_f64x8 *)&C[i + 3][j + 16];
                    __builtin_prefetch((double *)C + ((i + 3) * n + (j + 56)));
                    C_reg_3_3 = *(const tw_f64x8 *)&C[i + 3][j + 24];
                    __builtin_prefetch((double *)C + ((i + 4) * n + (j + 32)));
                    C_reg_4_0 = *(const tw_f64x8 *)&C[i + 4][j];
                    __builtin_prefetch((double *)C + ((i + 4) * n + (j + 40)));
                    C_reg_4_1 = *(const tw_f64x8 *)&C[i + 4][j + 8];
                    __builtin_prefetch((double *)C + ((i + 4) * n + (j + 48)));
                    C_reg_4_2 = *(const tw_f64x8 *)&C[i + 4][j + 16];
                    __builtin_prefetch((double *)C + ((i + 4) * n + (j + 56)));
                    C_reg_4_3 = *(const tw_f64x8 *)&C[i + 4][j + 24];
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0_0 = C_reg_0_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_0_1 = C_reg_0_1 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_0_2 = C_reg_0_2 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_0_3 = C_reg_0_3 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                      C_reg_1_0 = C_reg_1_0 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_1_1 = C_reg_1_1 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_1_2 = C_reg_1_2 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_1_3 = C_reg_1_3 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                      C_reg_2_0 = C_reg_2_0 + A_copy[i - 3840 * i_tile + 2][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_2_1 = C_reg_2_1 + A_copy[i - 3840 * i_tile + 2][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_2_2 = C_reg_2_2 + A_copy[i - 3840 * i_tile + 2][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_2_3 = C_reg_2_3 + A_copy[i - 3840 * i_tile + 2][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                      C_reg_3_0 = C_reg_3_0 + A_copy[i - 3840 * i_tile + 3][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_3_1 = C_reg_3_1 + A_copy[i - 3840 * i_tile + 3][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_3_2 = C_reg_3_2 + A_copy[i - 3840 * i_tile + 3][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_3_3 = C_reg_3_3 + A_copy[i - 3840 * i_tile + 3][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                      C_reg_4_0 = C_reg_4_0 + A_copy[i - 3840 * i_tile + 4][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_4_1 = C_reg_4_1 + A_copy[i - 3840 * i_tile + 4][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_4_2 = C_reg_4_2 + A_copy[i - 3840 * i_tile + 4][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_4_3 = C_reg_4_3 + A_copy[i - 3840 * i_tile + 4][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                    }
                    *(tw_f64x8 *)&C[i][j] = C_reg_0_0;
                    *(tw_f64x8 *)&C[i][j + 8] = C_reg_0_1;
                    *(tw_f64x8 *)&C[i][j + 16] = C_reg_0_2;
                    *(tw_f64x8 *)&C[i][j + 24] = C_reg_0_3;
                    *(tw_f64x8 *)&C[i + 1][j] = C_reg_1_0;
                    *(tw_f64x8 *)&C[i + 1][j + 8] = C_reg_1_1;
                    *(tw_f64x8 *)&C[i + 1][j + 16] = C_reg_1_2;
                    *(tw_f64x8 *)&C[i + 1][j + 24] = C_reg_1_3;
                    *(tw_f64x8 *)&C[i + 2][j] = C_reg_2_0;
                    *(tw_f64x8 *)&C[i + 2][j + 8] = C_reg_2_1;
                    *(tw_f64x8 *)&C[i + 2][j + 16] = C_reg_2_2;
                    *(tw_f64x8 *)&C[i + 2][j + 24] = C_reg_2_3;
                    *(tw_f64x8 *)&C[i + 3][j] = C_reg_3_0;
                    *(tw_f64x8 *)&C[i + 3][j + 8] = C_reg_3_1;
                    *(tw_f64x8 *)&C[i + 3][j + 16] = C_reg_3_2;
                    *(tw_f64x8 *)&C[i + 3][j + 24] = C_reg_3_3;
                    *(tw_f64x8 *)&C[i + 4][j] = C_reg_4_0;
                    *(tw_f64x8 *)&C[i + 4][j + 8] = C_reg_4_1;
                    *(tw_f64x8 *)&C[i + 4][j + 16] = C_reg_4_2;
                    *(tw_f64x8 *)&C[i + 4][j + 24] = C_reg_4_3;
                  }
                  for (; j <= tw_min(32 * j_tile2 + 31, n - 1); j += 8) {
                    const unsigned long tw_mask5 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(32 * j_tile2 - j + 32) & tw_first_lanes(n - j);
                    tw_f64x8 C_reg_0_0 = {0};
                    tw_f64x8 C_reg_1_0 = {0};
                    tw_f64x8 C_reg_2_0 = {0};
                    tw_f64x8 C_reg_3_0 = {0};
                    tw_f64x8 C_reg_4_0 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0_0 = tw_load_f64x8((double *)C + (i * n + j), tw_mask5);
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 32)));
                    C_reg_1_0 = tw_load_f64x8((double *)C + ((i + 1) * n + j), tw_mask5);
                    __builtin_prefetch((double *)C + ((i + 2) * n + (j + 32)));
                    C_reg_2_0 = tw_load_f64x8((double *)C + ((i + 2) * n + j), tw_mask5);
                    __builtin_prefetch((double *)C + ((i + 3) * n + (j + 32)));
                    C_reg_3_0 = tw_load_f64x8((double *)C + ((i + 3) * n + j), tw_mask5);
                    __builtin_prefetch((double *)C + ((i + 4) * n + (j + 32)));
                    C_reg_4_0 = tw_load_f64x8((double *)C + ((i + 4) * n + j), tw_mask5);
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0_0 = C_reg_0_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask5);
                      C_reg_1_0 = C_reg_1_0 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask5);
                      C_reg_2_0 = C_reg_2_0 + A_copy[i - 3840 * i_tile + 2][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask5);
                      C_reg_3_0 = C_reg_3_0 + A_copy[i - 3840 * i_tile + 3][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask5);
                      C_reg_4_0 = C_reg_4_0 + A_copy[i - 3840 * i_tile + 4][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask5);
                    }
                    tw_store_f64x8((double *)C + (i * n + j), tw_mask5, C_reg_0_0);
                    tw_store_f64x8((double *)C + ((i + 1) * n + j), tw_mask5, C_reg_1_0);
                    tw_store_f64x8((double *)C + ((i + 2) * n + j), tw_mask5, C_reg_2_0);
                    tw_store_f64x8((double *)C + ((i + 3) * n + j), tw_mask5, C_reg_3_0);
                    tw_store_f64x8((double *)C + ((i + 4) * n + j), tw_mask5, C_reg_4_0);
                  }
                }
              }
            }
            for (; i <= tw_min(3840 * i_tile + 3838, m - 2); i += 2) {
              for (long j_tile2 = 6 * j_tile; j_tile2 <= tw_min(6 * j_tile + 5, tw_floor_div(n - 1, 32)); j_tile2++) {
                {
                  long j = 32 * j_tile2;
                  for (; j <= tw_min(32 * j_tile2, n - 32); j += 32) {
                    tw_f64x8 C_reg_0_0 = {0};
                    tw_f64x8 C_reg_0_1 = {0};
                    tw_f64x8 C_reg_0_2 = {0};
                    tw_f64x8 C_reg_0_3 = {0};
                    tw_f64x8 C_reg_1_0 = {0};
                    tw_f64x8 C_reg_1_1 = {0};
                    tw_f64x8 C_reg_1_2 = {0};
                    tw_f64x8 C_reg_1_3 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0_0 = *(const tw_f64x8 *)&C[i][j];
                    __builtin_prefetch((double *)C + (i * n + (j + 40)));
                    C_reg_0_1 = *(const tw_f64x8 *)&C[i][j + 8];
                    __builtin_prefetch((double *)C + (i * n + (j + 48)));
                    C_reg_0_2 = *(const tw_f64x8 *)&C[i][j + 16];
                    __builtin_prefetch((double *)C + (i * n + (j + 56)));
                    C_reg_0_3 = *(const tw_f64x8 *)&C[i][j + 24];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 32)));
                    C_reg_1_0 = *(const tw_f64x8 *)&C[i + 1][j];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 40)));
                    C_reg_1_1 = *(const tw_f64x8 *)&C[i + 1][j + 8];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 48)));
                    C_reg_1_2 = *(const tw_f64x8 *)&C[i + 1][j + 16];
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 56)));
                    C_reg_1_3 = *(const tw_f64x8 *)&C[i + 1][j + 24];
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0_0 = C_reg_0_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_0_1 = C_reg_0_1 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_0_2 = C_reg_0_2 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_0_3 = C_reg_0_3 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                      C_reg_1_0 = C_reg_1_0 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_1_1 = C_reg_1_1 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_1_2 = C_reg_1_2 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_1_3 = C_reg_1_3 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                    }
                    *(tw_f64x8 *)&C[i][j] = C_reg_0_0;
                    *(tw_f64x8 *)&C[i][j + 8] = C_reg_0_1;
                    *(tw_f64x8 *)&C[i][j + 16] = C_reg_0_2;
                    *(tw_f64x8 *)&C[i][j + 24] = C_reg_0_3;
                    *(tw_f64x8 *)&C[i + 1][j] = C_reg_1_0;
                    *(tw_f64x8 *)&C[i + 1][j + 8] = C_reg_1_1;
                    *(tw_f64x8 *)&C[i + 1][j + 16] = C_reg_1_2;
                    *(tw_f64x8 *)&C[i + 1][j + 24] = C_reg_1_3;
                  }
                  for (; j <= tw_min(32 * j_tile2 + 31, n - 1); j += 8) {
                    const unsigned long tw_mask6 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(32 * j_tile2 - j + 32) & tw_first_lanes(n - j);
                    tw_f64x8 C_reg_0_0 = {0};
                    tw_f64x8 C_reg_1_0 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0_0 = tw_load_f64x8((double *)C + (i * n + j), tw_mask6);
                    __builtin_prefetch((double *)C + ((i + 1) * n + (j + 32)));
                    C_reg_1_0 = tw_load_f64x8((double *)C + ((i + 1) * n + j), tw_mask6);
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0_0 = C_reg_0_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask6);
                      C_reg_1_0 = C_reg_1_0 + A_copy[i - 3840 * i_tile + 1][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask6);
                    }
                    tw_store_f64x8((double *)C + (i * n + j), tw_mask6, C_reg_0_0);
                    tw_store_f64x8((double *)C + ((i + 1) * n + j), tw_mask6, C_reg_1_0);
                  }
                }
              }
            }
            for (; i <= tw_min(3840 * i_tile + 3839, m - 1); i++) {
              for (long j_tile2 = 6 * j_tile; j_tile2 <= tw_min(6 * j_tile + 5, tw_floor_div(n - 1, 32)); j_tile2++) {
                {
                  long j = 32 * j_tile2;
                  for (; j <= tw_min(32 * j_tile2, n - 32); j += 32) {
                    tw_f64x8 C_reg_0 = {0};
                    tw_f64x8 C_reg_1 = {0};
                    tw_f64x8 C_reg_2 = {0};
                    tw_f64x8 C_reg_3 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0 = *(const tw_f64x8 *)&C[i][j];
                    __builtin_prefetch((double *)C + (i * n + (j + 40)));
                    C_reg_1 = *(const tw_f64x8 *)&C[i][j + 8];
                    __builtin_prefetch((double *)C + (i * n + (j + 48)));
                    C_reg_2 = *(const tw_f64x8 *)&C[i][j + 16];
                    __builtin_prefetch((double *)C + (i * n + (j + 56)));
                    C_reg_3 = *(const tw_f64x8 *)&C[i][j + 24];
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0 = C_reg_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2];
                      C_reg_1 = C_reg_1 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 8];
                      C_reg_2 = C_reg_2 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 16];
                      C_reg_3 = C_reg_3 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * *(const tw_f64x8 *)&B_copy[j_tile2 - 6 * j_tile][k - 128 * k_tile][j - 32 * j_tile2 + 24];
                    }
                    *(tw_f64x8 *)&C[i][j] = C_reg_0;
                    *(tw_f64x8 *)&C[i][j + 8] = C_reg_1;
                    *(tw_f64x8 *)&C[i][j + 16] = C_reg_2;
                    *(tw_f64x8 *)&C[i][j + 24] = C_reg_3;
                  }
                  for (; j <= tw_min(32 * j_tile2 + 31, n - 1); j += 8) {
                    const unsigned long tw_mask7 __attribute__((__unused__)) = 0xffUL & tw_first_lanes(32 * j_tile2 - j + 32) & tw_first_lanes(n - j);
                    tw_f64x8 C_reg_0 = {0};
                    __builtin_prefetch((double *)C + (i * n + (j + 32)));
                    C_reg_0 = tw_load_f64x8((double *)C + (i * n + j), tw_mask7);
                    for (long k = 128 * k_tile; k <= tw_min(128 * k_tile + 127, p - 1); k++) {
                      C_reg_0 = C_reg_0 + A_copy[i - 3840 * i_tile][k - 128 * k_tile] * tw_load_f64x8((double *)B_copy + (((j_tile2 - 6 * j_tile) * 128 + (k - 128 * k_tile)) * 32 + (j - 32 * j_tile2)), tw_mask7);
                    }
                    tw_store_f64x8((double *)C + (i * n + j), tw_mask7, C_reg_0);
                  }
                }
              }
            }
          }
        }
      }
    }
  }
}

__attribute__((__unused__)) static int tw_gemm_entry(
    long m, long n, long p, void *C, double beta, double alpha, void *A, void *B) {
  if (m < -0x10000000000L || m > 0x10000000000L) return 0;
  if (n < -0x10000000000L || n > 0x10000000000L) return 0;
  if (p < -0x10000000000L || p > 0x10000000000L) return 0;
  if (n <= 0) return 0;
  if (p <= 0) return 0;
  long tw_first1_C = 0, tw_last1_C = m - 1;
  long tw_first2_C = 0, tw_last2_C = n - 1;
  const unsigned long tw_low_C = (unsigned long)C + ((unsigned long)tw_first1_C * n + (unsigned long)tw_first2_C) * 8;
  const unsigned long tw_high_C = (unsigned long)C + ((unsigned long)tw_last1_C * n + (unsigned long)tw_last2_C) * 8 + 8;
  long tw_first1_A = 0, tw_last1_A = m - 1;
  long tw_first2_A = 0, tw_last2_A = p - 1;
  const unsigned long tw_low_A = (unsigned long)A + ((unsigned long)tw_first1_A * p + (unsigned long)tw_first2_A) * 8;
  const unsigned long tw_high_A = (unsigned long)A + ((unsigned long)tw_last1_A * p + (unsigned long)tw_last2_A) * 8 + 8;
  long tw_first1_B = 0, tw_last1_B = p - 1;
  long tw_first2_B = 0, tw_last2_B = n - 1;
  const unsigned long tw_low_B = (unsigned long)B + ((unsigned long)tw_first1_B * n + (unsigned long)tw_first2_B) * 8;
  const unsigned long tw_high_B = (unsigned long)B + ((unsigned long)tw_last1_B * n + (unsigned long)tw_last2_B) * 8 + 8;
  if (tw_low_C < tw_high_A && tw_low_A < tw_high_C) return 0;
  if (tw_low_C < tw_high_B && tw_low_B < tw_high_C) return 0;
  if (8.0 * tw_max(1, tw_min(3840, m)) * 136 > 1e14) return 0;
  const unsigned long tw_bytes_A_copy = (8UL * tw_max(1, tw_min(3840, m)) * 136 + 63) / 64 * 64;
  if (8.0 * 6 * 128 * 32 > 1e14) return 0;
  const unsigned long tw_bytes_B_copy = (8UL * 6 * 128 * 32 + 63) / 64 * 64;
  char *tw_memory = __builtin_malloc(tw_bytes_A_copy + tw_bytes_B_copy + 64);
  if (!tw_memory) return 0;
  char *tw_pool_A_copy = tw_memory + -(unsigned long)tw_memory % 64;
  char *tw_pool_B_copy = tw_pool_A_copy + tw_bytes_A_copy;
  __asm__ __volatile__("" ::: "memory");
  tw_gemm_nest(m, n, p, C, beta, alpha, A, B, (void *)tw_pool_A_copy, (void *)tw_pool_B_copy);
  __asm__ __volatile__("" ::: "memory");
  __builtin_free(tw_memory);
  return 1;
}

/* General matrix product: C = alpha A B + beta C.
   Benchmark size: m=1000,n=1100,p=1200 */

void gemm(int m, int n, int p, double alpha, double beta, double C[m][n], double A[m][p],
          double B[p][n]) {
  { /* The optimised nest, or the original where its assumptions fail. */
  if (!(__builtin_types_compatible_p(__typeof__(m), int) &&
        __builtin_types_compatible_p(__typeof__(n), int) &&
        __builtin_types_compatible_p(__typeof__(C[0]), __typeof__(C[0][0])[]) &&
        (long)sizeof C[0] == ((long)(n)) * (long)sizeof C[0][0] &&
        __builtin_types_compatible_p(__typeof__(C[0][0]), double) &&
        __builtin_types_compatible_p(__typeof__(beta), double) &&
        __builtin_types_compatible_p(__typeof__(p), int) &&
        __builtin_types_compatible_p(__typeof__(alpha), double) &&
        __builtin_types_compatible_p(__typeof__(A[0]), __typeof__(A[0][0])[]) &&
        (long)sizeof A[0] == ((long)(p)) * (long)sizeof A[0][0] &&
        __builtin_types_compatible_p(__typeof__(A[0][0]), double) &&
        __builtin_types_compatible_p(__typeof__(B[0]), __typeof__(B[0][0])[]) &&
        (long)sizeof B[0] == ((long)(n)) * (long)sizeof B[0][0] &&
        __builtin_types_compatible_p(__typeof__(B[0][0]), double) &&
        tw_gemm_entry((long)(m), (long)(n), (long)(p), (void *)C, beta, alpha, (void *)A, (void *)B)))
  {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
    scale:
      C[i][j] *= beta;
      for (int k = 0; k < p; k++)
      multiply:
        C[i][j] += alpha * A[i][k] * B[k][j];
    }
  } }
}
