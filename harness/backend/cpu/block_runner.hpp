#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "harness/backend/cpu/fiber.hpp"
#include "kernels/harness/cpu_abi.hpp"

namespace warpsweep::cpu {

/// Runs the threads of one block at a time on the calling host thread. A CUDA thread runs until it ends or
/// has to wait, and only one that waits keeps a fiber to itself.
class BlockRunner {
 public:
  /// The calling host thread's own runner.
  static BlockRunner& local();
  /// The services that compiled kernels call. They act on local().
  static const warpsweep_cpu::Runtime& runtime();

  /// Runs `kernel(arguments)` for each thread of the block that `block` describes. Throws Wrong if threads
  /// wait for each other forever.
  void run(const warpsweep_cpu::Thread& block, void (*kernel)(void**), void** arguments);

 private:
  struct Thread {
    warpsweep_cpu::Thread identity;
    Fiber* fiber;
    /// While it waits in exchange(): the mask and source lane that it gave, and its offer.
    unsigned mask;
    int source_lane;
    unsigned long long offer;
    warpsweep_cpu::Exchanged received;
  };

  struct Warp {
    unsigned alive = 0;
    unsigned exchanging = 0;
  };

  void start_threads(Fiber& fiber);
  void finish_thread();
  int barrier(bool vote);
  void release_barrier();
  warpsweep_cpu::Exchanged exchange(unsigned mask, unsigned long long value, int source_lane);
  void complete_exchange(int warp, unsigned mask);
  void wait() const { threads_[current_].fiber->suspend(); }
  Fiber& idle_fiber();

  void (*kernel_)(void**) = nullptr;
  void** arguments_ = nullptr;
  std::vector<Thread> threads_;
  std::array<Warp, 32> warps_;
  int current_ = 0;
  int started_ = 0;
  int unfinished_ = 0;
  std::deque<int> ready_;
  std::vector<int> at_barrier_;
  int votes_ = 0;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::vector<Fiber*> idle_;
};

}  // namespace warpsweep::cpu
