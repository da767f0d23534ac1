// What the cpu backend and a kernel file compiled for it know of each other.
#pragma once

namespace warpsweep_cpu {

struct Triple {
  unsigned x, y, z;
};

struct Exchanged {
  /// What the source lane offered.
  unsigned long long value;
  /// The lanes that offered something other than zero.
  unsigned ballot;
};

using KernelEntry = void (*)(void** arguments);

struct SymbolEntry {
  void* address;
  unsigned long bytes;
};

/// What a compiled file exports as `warpsweep_module`, in the order in which the harness named them.
struct ModuleEntry {
  const KernelEntry* kernels;
  const SymbolEntry* symbols;
  /// Lists of codes as in signature.cuh, each ending in -1.
  const int* const* signatures;
};

}  // namespace warpsweep_cpu

// The backend's services to the CUDA thread that is running.
extern "C" {
extern __thread warpsweep_cpu::Triple warpsweep_cpu_thread_index;
extern __thread warpsweep_cpu::Triple warpsweep_cpu_block_index;
extern __thread warpsweep_cpu::Triple warpsweep_cpu_block_size;
extern __thread warpsweep_cpu::Triple warpsweep_cpu_grid_size;
int warpsweep_cpu_lane();
void* warpsweep_cpu_dynamic_shared();

/// Waits for the whole block, and returns the number of threads whose `vote` is set.
int warpsweep_cpu_barrier(bool vote);
/// Waits for the lanes in `mask`, which all offer a value.
warpsweep_cpu::Exchanged warpsweep_cpu_exchange(unsigned mask, unsigned long long value, int source_lane);
/// Waits for the lanes in `mask`, and orders their memory accesses.
void warpsweep_cpu_sync_warp(unsigned mask);
/// Lets the block's other threads run.
void warpsweep_cpu_yield();
/// Takes the place of the C library's __assert_fail.
void warpsweep_cpu_assert(const char* condition, const char* file, unsigned line,
                          const char* function) noexcept;

/// Checked accesses that the compiler does not report by itself.
void warpsweep_cpu_note_atomic(void* address, unsigned long bytes);
void* warpsweep_cpu_copy(void* to, const void* from, unsigned long bytes) noexcept;
}
