#include <stdio.h>
#include <assert.h>
#include <cuda.h>
#define N 1024
#define MASK_DIM 7   /* must be odd */
#define MASK_OFFSET (MASK_DIM / 2)
const int THREADS = 16;

__constant__ int mask[MASK_DIM * MASK_DIM];

__global__ void convolution(const int* __restrict__ matrix, int* __restrict__ result) {
  int row = blockIdx.y * THREADS + threadIdx.y, col = blockIdx.x * THREADS + threadIdx.x;
  assert(blockDim.x == THREADS);
  if (row >= N || col >= N) return;
  int sum = 0;
  for (int i = 0; i < MASK_DIM; i++)
    for (int j = 0; j < MASK_DIM; j++) {
      int r = row - MASK_OFFSET + i, c = col - MASK_OFFSET + j;
      if (r >= 0 && r < N && c >= 0 && c < N) sum += matrix[r * N + c] * mask[i * MASK_DIM + j];
    }
  result[row * N + col] = sum;
}

void main() {
  int h_mask[MASK_DIM * MASK_DIM] = {1}, *d;
  cudaMallocManaged(&d, 2 * N * N * sizeof(int));
  cudaMemcpyToSymbol(mask, h_mask, sizeof h_mask);
  convolution<<<dim3(N / THREADS, N / THREADS), dim3(THREADS, THREADS)>>>(d, d + N * N);
  printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
