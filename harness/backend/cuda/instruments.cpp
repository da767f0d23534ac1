#include "harness/backend/cuda/instruments.hpp"

#include "harness/support/installation.hpp"

namespace warpsweep::cuda {

const Unit& Instruments::unit() {
  static const Unit all = [] {
    std::vector<std::string> names{"poison_shared_memory",
                                   "gate",
                                   "read_clock",
                                   "scramble",
                                   "read",
                                   "copy",
                                   "empty",
                                   "multiply_add<float>",
                                   "multiply_add<double>"};
    for (const DType type : {DType::u8, DType::u16, DType::u32, DType::i32, DType::f32, DType::f64}) {
      names.push_back(instance("compare", type));
    }
    for (std::string& name : names) name.insert(0, "instruments::");
    return Unit{installation::kernels() / "harness" / "instruments.cuh", names, {}};
  }();
  return all;
}

Instruments::Instruments(Compiler& compiler, const Device& device, cudaStream_t stream)
    : module_(Binary(unit(), compiler.binary(unit())), device, stream) {}

Launcher Instruments::launcher(const Launch& launch) const {
  return module_.launcher(position_of("instruments::" + launch.kernel, unit().kernels), launch);
}

}  // namespace warpsweep::cuda
