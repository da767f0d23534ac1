// The names of the CUDA runtime, so that a user's host code compiles on the cpu backend without a CUDA
// Toolkit. That code never runs: the config launches the kernels.
#pragma once

#include "harness/cpu_prelude.hpp"

#define CUDART_VERSION 13000
#define CUDART_CB

enum cudaError {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorInvalidDevice,
  cudaErrorNotReady,
  cudaErrorLaunchFailure,
  cudaErrorNotSupported,
  cudaErrorUnknown
};
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMaxThreadsPerBlock,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrWarpSize,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrClockRate,
  cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth,
  cudaDevAttrL2CacheSize
};
enum {
  cudaHostAllocDefault,
  cudaHostAllocMapped,
  cudaHostAllocPortable,
  cudaHostAllocWriteCombined,
  cudaHostRegisterDefault,
  cudaDeviceMapHost,
  cudaMemAttachGlobal,
  cudaCpuDeviceId,
  cudaMemAdviseSetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaStreamDefault,
  cudaStreamNonBlocking,
  cudaEventDefault,
  cudaEventBlockingSync,
  cudaEventDisableTiming,
  cudaFuncAttributeMaxDynamicSharedMemorySize,
  cudaFuncAttributePreferredSharedMemoryCarveout,
  cudaSharedmemCarveoutMaxShared,
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte,
  cudaLimitPrintfFifoSize,
  cudaLimitMallocHeapSize
};

using cudaError_t = cudaError;
using cudaEvent_t = struct CUevent_st*;
using cudaStream_t = struct CUstream_st*;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor,
      memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor, maxThreadsPerBlock,
      maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate,
      memoryClockRate, memoryBusWidth, l2CacheSize, concurrentKernels, deviceOverlap, asyncEngineCount,
      integrated, canMapHostMemory, managedMemory, unifiedAddressing, computeMode, ECCEnabled;
};
struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaPitchedPtr srcPtr, dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}
inline const char* cudaGetErrorName(cudaError_t) { return "cudaErrorNotSupported"; }
inline const char* cudaGetErrorString(cudaError_t) { return "host code does not run on the cpu backend"; }

#define WARPSWEEP_RUNTIME_CALL(name) \
  template <class... Arguments>      \
  cudaError_t name(Arguments&&...) { \
    return cudaErrorNotSupported;    \
  }
WARPSWEEP_RUNTIME_CALL(cudaMalloc)
WARPSWEEP_RUNTIME_CALL(cudaMallocManaged)
WARPSWEEP_RUNTIME_CALL(cudaMallocHost)
WARPSWEEP_RUNTIME_CALL(cudaMallocPitch)
WARPSWEEP_RUNTIME_CALL(cudaMalloc3D)
WARPSWEEP_RUNTIME_CALL(cudaMallocAsync)
WARPSWEEP_RUNTIME_CALL(cudaHostAlloc)
WARPSWEEP_RUNTIME_CALL(cudaHostRegister)
WARPSWEEP_RUNTIME_CALL(cudaHostUnregister)
WARPSWEEP_RUNTIME_CALL(cudaHostGetDevicePointer)
WARPSWEEP_RUNTIME_CALL(cudaFree)
WARPSWEEP_RUNTIME_CALL(cudaFreeHost)
WARPSWEEP_RUNTIME_CALL(cudaFreeAsync)
WARPSWEEP_RUNTIME_CALL(cudaMemcpy)
WARPSWEEP_RUNTIME_CALL(cudaMemcpyAsync)
WARPSWEEP_RUNTIME_CALL(cudaMemcpy2D)
WARPSWEEP_RUNTIME_CALL(cudaMemcpy3D)
WARPSWEEP_RUNTIME_CALL(cudaMemcpyToSymbol)
WARPSWEEP_RUNTIME_CALL(cudaMemcpyToSymbolAsync)
WARPSWEEP_RUNTIME_CALL(cudaMemcpyFromSymbol)
WARPSWEEP_RUNTIME_CALL(cudaGetSymbolAddress)
WARPSWEEP_RUNTIME_CALL(cudaMemset)
WARPSWEEP_RUNTIME_CALL(cudaMemsetAsync)
WARPSWEEP_RUNTIME_CALL(cudaMemset2D)
WARPSWEEP_RUNTIME_CALL(cudaMemGetInfo)
WARPSWEEP_RUNTIME_CALL(cudaMemPrefetchAsync)
WARPSWEEP_RUNTIME_CALL(cudaMemAdvise)
WARPSWEEP_RUNTIME_CALL(cudaDeviceSynchronize)
WARPSWEEP_RUNTIME_CALL(cudaThreadSynchronize)
WARPSWEEP_RUNTIME_CALL(cudaThreadExit)
WARPSWEEP_RUNTIME_CALL(cudaDeviceReset)
WARPSWEEP_RUNTIME_CALL(cudaSetDevice)
WARPSWEEP_RUNTIME_CALL(cudaSetDeviceFlags)
WARPSWEEP_RUNTIME_CALL(cudaGetDevice)
WARPSWEEP_RUNTIME_CALL(cudaGetDeviceCount)
WARPSWEEP_RUNTIME_CALL(cudaGetDeviceProperties)
WARPSWEEP_RUNTIME_CALL(cudaDeviceGetAttribute)
WARPSWEEP_RUNTIME_CALL(cudaDeviceSetCacheConfig)
WARPSWEEP_RUNTIME_CALL(cudaDeviceSetSharedMemConfig)
WARPSWEEP_RUNTIME_CALL(cudaDeviceSetLimit)
WARPSWEEP_RUNTIME_CALL(cudaDriverGetVersion)
WARPSWEEP_RUNTIME_CALL(cudaRuntimeGetVersion)
WARPSWEEP_RUNTIME_CALL(cudaGetLastError)
WARPSWEEP_RUNTIME_CALL(cudaPeekAtLastError)
WARPSWEEP_RUNTIME_CALL(cudaEventCreate)
WARPSWEEP_RUNTIME_CALL(cudaEventCreateWithFlags)
WARPSWEEP_RUNTIME_CALL(cudaEventRecord)
WARPSWEEP_RUNTIME_CALL(cudaEventQuery)
WARPSWEEP_RUNTIME_CALL(cudaEventSynchronize)
WARPSWEEP_RUNTIME_CALL(cudaEventElapsedTime)
WARPSWEEP_RUNTIME_CALL(cudaEventDestroy)
WARPSWEEP_RUNTIME_CALL(cudaStreamCreate)
WARPSWEEP_RUNTIME_CALL(cudaStreamCreateWithFlags)
WARPSWEEP_RUNTIME_CALL(cudaStreamSynchronize)
WARPSWEEP_RUNTIME_CALL(cudaStreamWaitEvent)
WARPSWEEP_RUNTIME_CALL(cudaStreamQuery)
WARPSWEEP_RUNTIME_CALL(cudaStreamDestroy)
WARPSWEEP_RUNTIME_CALL(cudaFuncSetAttribute)
WARPSWEEP_RUNTIME_CALL(cudaFuncGetAttributes)
WARPSWEEP_RUNTIME_CALL(cudaFuncSetCacheConfig)
WARPSWEEP_RUNTIME_CALL(cudaLaunchKernel)
WARPSWEEP_RUNTIME_CALL(cudaOccupancyMaxPotentialBlockSize)
WARPSWEEP_RUNTIME_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
WARPSWEEP_RUNTIME_CALL(cudaProfilerStart)
WARPSWEEP_RUNTIME_CALL(cudaProfilerStop)
#undef WARPSWEEP_RUNTIME_CALL
