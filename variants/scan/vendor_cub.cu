#include <cub/device/device_scan.cuh>

#include "harness/catalog/cuda_check.hpp"
#include "harness/catalog/vendor.hpp"

namespace warpsweep {
namespace {

template <class T>
void plan_scan(const VendorContext& context, VendorCall& call) {
  const auto scan = [values = static_cast<const T*>(context.buffer("values")),
                     out = static_cast<T*>(context.buffer("out")), n = context.problem.integer("n"),
                     exclusive = context.problem.text("kind") == "exclusive",
                     stream = context.stream](void* workspace, std::size_t& bytes) {
    cuda::check(exclusive ? cub::DeviceScan::ExclusiveSum(workspace, bytes, values, out, n, stream)
                          : cub::DeviceScan::InclusiveSum(workspace, bytes, values, out, n, stream));
  };
  std::size_t bytes = 0;
  scan(nullptr, bytes);
  call.run = [=, workspace = context.allocate(static_cast<Index>(bytes))]() mutable {
    scan(workspace, bytes);
  };
}

}  // namespace
}  // namespace warpsweep

WARPSWEEP_VENDOR_FUNCTION(scan) {
  (context.problem.text("dtype") == "f32" ? warpsweep::plan_scan<float> : warpsweep::plan_scan<int>)(context,
                                                                                                     call);
}
