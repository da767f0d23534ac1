#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace warpsweep::cuda {

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // Clears an error that is not sticky, so that no later call is blamed for it.
  throw std::runtime_error(std::string(cudaGetErrorString(error)) + " (" + cudaGetErrorName(error) + ")");
}

}  // namespace warpsweep::cuda
