// Four ways to add up an array. Device code only.
template <class T> struct SharedMemory {
  __device__ inline operator T*() { extern __shared__ __align__(8) unsigned char raw[]; return (T*)raw; }
};

namespace sums {
extern __shared__ float partial[];

__global__ void tree(const float* in, float* out, unsigned n) {
  partial[threadIdx.x] = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) partial[threadIdx.x] += in[i];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    if (threadIdx.x < s) partial[threadIdx.x] += partial[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}
}

template <typename T, unsigned int blockSize>
__global__ void __launch_bounds__(blockSize) unrolled(T* in, T* out, int n) {
  T* sdata = SharedMemory<T>();
  int tid = threadIdx.x, i = blockIdx.x * blockSize + tid;
  sdata[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = blockSize / 2; s > 32; s >>= 1) { if (tid < s) sdata[tid] += sdata[tid + s]; __syncthreads(); }
  if (tid < 32) {
    volatile T* v = sdata;
    v[tid] += v[tid + 32]; v[tid] += v[tid + 16]; v[tid] += v[tid + 8];
    v[tid] += v[tid + 4]; v[tid] += v[tid + 2]; v[tid] += v[tid + 1];
  }
  if (tid == 0) atomicAdd(out, sdata[0]);
}

extern "C" __global__ void destructive(float* data, float* out, int n) {
  for (int stride = 1; stride < n; stride *= 2) {
    int i = 2 * stride * threadIdx.x;
    if (i + stride < n) data[i] += data[i + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) *out = data[0];
}

__device__ unsigned finished = 0;
__device__ float total = 0;

static __global__ void shuffles(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i < n ? __ldg(in + i) : 0;
  for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down_sync(0xffffffff, v, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(&total, v);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1) *out = atomicExch(&total, 0.f);
}
