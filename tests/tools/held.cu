// A vector_add for the cpu backend, which a test can hold up: with HELD set, it makes the file held-BLOCK and
// then waits for as long as the file "hold" exists.
#include <stdio.h>

extern "C" int usleep(unsigned microseconds);

__global__ void add(const float* a, const float* b, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (HELD && i == 0) {
    char name[32];
    snprintf(name, sizeof name, "held-%d", BLOCK);
    fclose(fopen(name, "w"));
    while (FILE* hold = fopen("hold", "r")) {
      fclose(hold);
      usleep(20000);
    }
  }
  if (i < n) out[i] = a[i] + b[i];
}
