#pragma once

#include <array>

#include "harness/backend/cuda/module.hpp"

namespace warpsweep::cuda {

/// The kernels of kernels/harness/instruments.cuh.
class Instruments {
 public:
  static const Unit& unit();

  Instruments(Compiler& compiler, const Device& device, cudaStream_t stream);

  /// Loads an instrument, and returns the function that enqueues it. The arguments' types must be exact.
  template <class... Arguments>
  std::function<void()> prepare(const std::string& name, Dim3 grid, Index block, Index shared_bytes,
                                Arguments... arguments) const {
    return [launcher = launcher({name, grid, {block}, {}, shared_bytes}), arguments...]() mutable {
      std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
      launcher(pointers.data());
    };
  }

 private:
  Launcher launcher(const Launch& launch) const;

  DeviceModule module_;
};

}  // namespace warpsweep::cuda
