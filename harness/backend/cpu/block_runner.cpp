#include "harness/backend/cpu/block_runner.hpp"

#include <fmt/core.h>

#include <bit>

#include "harness/support/errors.hpp"

namespace warpsweep::cpu {
namespace {

constexpr int lanes = 32;

template <class Visit>
void for_each_lane(unsigned mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace

BlockRunner& BlockRunner::local() {
  thread_local BlockRunner runner;
  return runner;
}

const warpsweep_cpu::Runtime& BlockRunner::runtime() {
  static const warpsweep_cpu::Runtime services{
      .thread = []() -> const warpsweep_cpu::Thread* { return &local().threads_[local().current_].identity; },
      .barrier = [](bool vote) { return local().barrier(vote); },
      .exchange = [](unsigned mask, unsigned long long value,
                     int source_lane) { return local().exchange(mask, value, source_lane); },
      .yield =
          [] {
            local().ready_.push_back(local().current_);
            local().wait();
          }};
  return services;
}

void BlockRunner::run(const warpsweep_cpu::Thread& block, void (*kernel)(void**), void** arguments) {
  kernel_ = kernel;
  arguments_ = arguments;
  const auto [width, height, depth] = block.block_size;
  threads_.resize(std::size_t{width} * height * depth);
  warps_ = {};
  for (unsigned i = 0; i < threads_.size(); ++i) {
    threads_[i].identity = block;
    threads_[i].identity.thread_index = {i % width, i / width % height, i / width / height};
    warps_[i / lanes].alive |= 1U << (i % lanes);
  }
  started_ = 0;
  unfinished_ = static_cast<int>(threads_.size());

  while (started_ < std::ssize(threads_)) idle_fiber().resume();
  while (!ready_.empty()) {
    current_ = ready_.front();
    ready_.pop_front();
    threads_[current_].fiber->resume();
  }
  if (unfinished_ == 0) return;

  const std::string message = fmt::format(
      "block ({}, {}, {}) is deadlocked: {} threads wait at a barrier, and {} in a warp operation",
      block.block_index.x, block.block_index.y, block.block_index.z, at_barrier_.size(),
      unfinished_ - std::ssize(at_barrier_));
  *this = {};
  throw Wrong(message);
}

Fiber& BlockRunner::idle_fiber() {
  if (idle_.empty()) {
    fibers_.push_back(
        std::make_unique<Fiber>([this, index = fibers_.size()] { start_threads(*fibers_[index]); }));
    return *fibers_.back();
  }
  Fiber* fiber = idle_.back();
  idle_.pop_back();
  return *fiber;
}

void BlockRunner::start_threads(Fiber& fiber) {
  for (;;) {
    while (started_ < std::ssize(threads_)) {
      current_ = started_++;
      threads_[current_].fiber = &fiber;
      kernel_(arguments_);
      finish_thread();
    }
    idle_.push_back(&fiber);
    fiber.suspend();
  }
}

/// As on a GPU, nobody waits for a thread that has ended.
void BlockRunner::finish_thread() {
  --unfinished_;
  const int warp = current_ / lanes;
  warps_[warp].alive &= ~(1U << (current_ % lanes));
  for_each_lane(warps_[warp].exchanging,
                [&](int lane) { complete_exchange(warp, threads_[warp * lanes + lane].mask); });
  release_barrier();
}

int BlockRunner::barrier(bool vote) {
  votes_ += vote ? 1 : 0;
  at_barrier_.push_back(current_);
  release_barrier();
  wait();
  return static_cast<int>(threads_[current_].received.value);
}

void BlockRunner::release_barrier() {
  if (std::ssize(at_barrier_) < unfinished_) return;
  for (const int thread : at_barrier_) {
    threads_[thread].received.value = votes_;
    ready_.push_back(thread);
  }
  at_barrier_.clear();
  votes_ = 0;
}

warpsweep_cpu::Exchanged BlockRunner::exchange(unsigned mask, unsigned long long value, int source_lane) {
  Thread& self = threads_[current_];
  self.mask = mask;
  self.source_lane = source_lane;
  self.offer = value;
  warps_[current_ / lanes].exchanging |= 1U << (current_ % lanes);
  complete_exchange(current_ / lanes, mask);
  wait();
  return self.received;
}

void BlockRunner::complete_exchange(int warp, unsigned mask) {
  const unsigned members = mask & warps_[warp].alive;
  if ((warps_[warp].exchanging & members) != members) return;
  Thread* threads = &threads_[std::size_t{lanes} * warp];
  bool same_operation = true;
  unsigned ballot = 0;
  for_each_lane(members, [&](int lane) {
    same_operation = same_operation && threads[lane].mask == mask;
    if (threads[lane].offer != 0) ballot |= 1U << lane;
  });
  if (!same_operation) return;
  for_each_lane(members, [&](int lane) {
    // CUDA leaves a value from an absent lane undefined, so it arrives as poison.
    const int source = threads[lane].source_lane;
    threads[lane].received = {(members >> source & 1U) != 0 ? threads[source].offer : ~0ULL, ballot};
    ready_.push_back(warp * lanes + lane);
  });
  warps_[warp].exchanging &= ~members;
}

}  // namespace warpsweep::cpu
