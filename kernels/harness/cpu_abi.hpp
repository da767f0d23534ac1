// What the cpu backend and a kernel file compiled for it know of each other.
#pragma once

namespace warpsweep_cpu {

struct Triple {
  unsigned x, y, z;
};

/// The CUDA thread that is running.
struct Thread {
  Triple thread_index, block_index, block_size, grid_size;
  void* dynamic_shared;
};

struct Exchanged {
  /// What the source lane offered.
  unsigned long long value;
  /// The lanes that offered something other than zero.
  unsigned ballot;
};

/// The backend's services.
struct Runtime {
  const Thread* (*thread)();
  /// Waits for the whole block, and returns the number of threads whose `vote` is set.
  int (*barrier)(bool vote);
  /// Waits for the lanes in `mask`, which all offer a value.
  Exchanged (*exchange)(unsigned mask, unsigned long long value, int source_lane);
  /// Lets the block's other threads run.
  void (*yield)();
};

struct KernelEntry {
  void (*invoke)(void** arguments);
  /// As in signature.cuh, ending in -1.
  const int* parameter_codes;
};

struct SymbolEntry {
  void* address;
  unsigned long bytes;
};

/// What a compiled file exports as `warpsweep_module`, in the order in which the harness named them.
struct ModuleEntry {
  const Runtime** runtime;
  const KernelEntry* kernels;
  const SymbolEntry* symbols;
};

}  // namespace warpsweep_cpu
