#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cfloat>
#include <numeric>
using namespace std;
#ifndef BINS
#define BINS 256
#endif
constexpr float RED = 0.299f, GREEN = 0.587f, BLUE = 0.114f;

__global__ void histogram(const unsigned char* data, long size, unsigned int* bins) {
  __shared__ unsigned int local[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) local[b] = 0;
  __syncthreads();
  for (long i = threadIdx.x + blockIdx.x * blockDim.x; i < size; i += blockDim.x * gridDim.x) atomicAdd(&local[data[i]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&bins[b], local[b]);
}

// In place, in one block.
__global__ void inclusive_scan(int* x, int n) {
  extern __shared__ int temp[];
  int t = threadIdx.x;
  if (t >= n) return;
  temp[t] = x[t];
  for (int d = 1; d < n; d <<= 1) {
    __syncthreads();
    int left = t >= d ? temp[t - d] : 0;
    __syncthreads();
    temp[t] += left;
  }
  x[t] = temp[t];
}

__global__ void rgb2gray(const uchar3* rgb, unsigned char* gray, int w, int h) {
  int2 p = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
  if (p.x < w && p.y < h) {
    uchar3 c = rgb[p.y * w + p.x];
    gray[p.y * w + p.x] = (unsigned char)min(255.f, RED * c.x + GREEN * c.y + BLUE * c.z);
  }
}

__global__ void add4(const float4* a, const float4* b, float4* c, uint quads) {
  uint i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < quads) c[i] = make_float4(a[i].x + b[i].x, a[i].y + b[i].y, a[i].z + b[i].z, a[i].w + b[i].w);
}

__global__ void softmax_plain(const float* x, float* y, int cols, float scale) {
  double top = -DBL_MAX, sum = 0;
  for (int c = 0; c < cols; c++) top = fmax(top, (double)x[blockIdx.x * cols + c]);
  for (int c = 0; c < cols; c++) sum += exp(scale * (x[blockIdx.x * cols + c] - top));
  for (int c = 0; c < cols; c++) y[blockIdx.x * cols + c] = std::exp(scale * (x[blockIdx.x * cols + c] - top)) / sum;
}

__global__ void softmax_warp(const float* x, float* y, int cols, float scale) {
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  float top = -INFINITY, sum = 0;
  for (int c = threadIdx.x; c < cols; c += 32) top = fmaxf(top, x[c]);
  for (int m = 16; m; m >>= 1) top = max(top, __shfl_xor_sync(~0u, top, m));
  for (int c = threadIdx.x; c < cols; c += 32) sum += __expf(scale * (x[c] - top));
  for (int m = 16; m; m >>= 1) sum += __shfl_xor_sync(~0u, sum, m);
  for (int c = threadIdx.x; c < cols; c += 32) y[c] = __fdividef(__expf(scale * (x[c] - top)), sum) * rsqrtf(1.f);
}

float time_it(unsigned char* d, unsigned* bins, cudaStream_t stream) {
  int threads = 256;
  cudaEvent_t start, stop;
  cudaEventCreate(&start); cudaEventCreate(&stop);
  cudaEventRecord(start, 0);
  histogram<<<(1000 + threads - 1) >> 8, threads, 0, stream>>>(d, 1000, bins);
  cudaEventRecord(stop); cudaEventSynchronize(stop);
  float ms; cudaEventElapsedTime(&ms, start, stop);
  return ms;
}

int main() { auto t = chrono::steady_clock::now(); printf("%f\n", time_it(0, 0, 0)); return 0; }
