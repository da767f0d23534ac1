#include "variants/add/geometry.hpp"
#include "variants/vendor/cublas.hpp"

/// cuBLAS is column-major, so it is given the transposes, whose leading dimension is the pitch.
WARPSWEEP_VENDOR_FUNCTION(matrix_add) {
  using namespace warpsweep;
  const Index cols = context.problem.integer("cols");
  const Index rows = context.problem.integer("depth") * context.problem.integer("rows");
  const Index pitch = adds::pitch_of(context.problem);
  const auto* a = static_cast<const float*>(context.buffer("a"));
  const auto* b = static_cast<const float*>(context.buffer("b"));
  auto* out = static_cast<float*>(context.buffer("out"));
  call.run = [=, handle = cublas::handle(context)] {
    const float one = 1;
    cublas::check(cublasSgeam_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, cols, rows, &one, a, pitch, &one, b, pitch,
                                 out, pitch));
  };
}
