#include "variants/vendor/cublas.hpp"

// cuBLAS is column-major, so it sees a as k x m, and must transpose it.
WARPSWEEP_VENDOR_FUNCTION(matvec) {
  using namespace warpsweep;
  const Index m = context.problem.integer("m");
  const Index k = context.problem.integer("k");
  const auto* a = static_cast<const float*>(context.buffer("a"));
  const auto* x = static_cast<const float*>(context.buffer("x"));
  auto* out = static_cast<float*>(context.buffer("out"));
  call.run = [=, handle = cublas::handle(context)] {
    const float one = 1;
    const float zero = 0;
    cublas::check(cublasSgemv_64(handle, CUBLAS_OP_T, k, m, &one, a, k, x, 1, &zero, out, 1));
  };
}
