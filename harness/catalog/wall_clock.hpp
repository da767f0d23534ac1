#pragma once

#include <chrono>

namespace warpsweep {

/// The time that one call takes on the host.
template <class Function>
double microseconds_of(const Function& function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace warpsweep
