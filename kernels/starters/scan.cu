// Inclusive prefix sums: one block walks the array a tile at a time, and carries the total along.
// scan.json says how it is launched, and makes its params macros.

__global__ void my_kernel(const NUMBER* values, NUMBER* out, long long n) {
  __shared__ NUMBER sums[BLOCK];
  NUMBER carry = 0;
  for (long long start = 0; start < n; start += BLOCK) {
    const long long i = start + threadIdx.x;
    NUMBER sum = i < n ? values[i] : 0;
    for (unsigned reach = 1; reach < 2 * BLOCK; reach *= 2) {
      __syncthreads();  // The last round's sums are read before they are replaced.
      sums[threadIdx.x] = sum;
      __syncthreads();  // They are written before they are read.
      if (threadIdx.x >= reach) sum += sums[threadIdx.x - reach];
    }
    if (i < n) out[i] = carry + sum;
    carry += sums[BLOCK - 1];
  }
}
