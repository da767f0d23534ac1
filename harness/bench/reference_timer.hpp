#pragma once

#include "harness/config/point.hpp"

namespace warpsweep {

/// Times a problem's CPU reference in this process, on the inputs that its points are timed on.
class ReferenceTimer {
 public:
  /// Throws Skip if the arrays do not fit in memory.
  ReferenceTimer(const Problem& problem, Index seed);

  const Problem& problem() const { return problem_; }

  /// The median of fresh samples, in microseconds.
  double measure() const;

 private:
  Array allocate(const Buffer& buffer);

  const Problem& problem_;
  std::vector<std::vector<std::byte>> storage_;
  std::vector<Array> inputs_;
  Expected expected_;
};

}  // namespace warpsweep
