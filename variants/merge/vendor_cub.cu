#include <cub/device/device_merge.cuh>

#include "variants/vendor/cub.hpp"

WARPSWEEP_VENDOR_FUNCTION(merge) {
  const auto* a = static_cast<const int*>(context.buffer("a"));
  const auto* b = static_cast<const int*>(context.buffer("b"));
  auto* out = static_cast<int*>(context.buffer("out"));
  const warpsweep::Index n_a = context.problem.integer("n_a");
  const warpsweep::Index n_b = context.problem.integer("n_b");
  cudaStream_t stream = context.stream;
  call.run = warpsweep::with_cub_workspace(context, [=](void* workspace, std::size_t& bytes) {
    return cub::DeviceMerge::MergeKeys(workspace, bytes, a, n_a, b, n_b, out, ::cuda::std::less<>{}, stream);
  });
}
