#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>

#include "harness/catalog/cuda_check.hpp"
#include "harness/catalog/vendor.hpp"

WARPSWEEP_VENDOR_FUNCTION(vector_add) {
  const auto inputs = cuda::std::make_tuple(static_cast<const float*>(context.buffer("a")),
                                            static_cast<const float*>(context.buffer("b")));
  call.run = [inputs, out = static_cast<float*>(context.buffer("out")), n = context.problem.integer("n"),
              stream = context.stream] {
    warpsweep::cuda::check(cub::DeviceTransform::Transform(inputs, out, n, cuda::std::plus<>{}, stream));
  };
}
