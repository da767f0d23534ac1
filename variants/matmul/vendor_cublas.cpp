#include "variants/matmul/product.hpp"
#include "variants/vendor/cublas.hpp"

// cuBLAS is column-major, so it sees every row-major matrix transposed, and computes out' = b' * a'.
WARPSWEEP_VENDOR_FUNCTION(matmul) {
  using namespace warpsweep;
  const matmuls::Product product = matmuls::product_of(context.problem);
  const auto m = static_cast<int>(product.m);
  const auto n = static_cast<int>(product.n);
  const auto k = static_cast<int>(product.k);
  const auto* a = static_cast<const float*>(context.buffer("a"));
  const auto* b = static_cast<const float*>(context.buffer("b"));
  auto* out = static_cast<float*>(context.buffer("out"));
  call.run = [=, handle = cublas::handle(context)] {
    const float one = 1;
    const float zero = 0;
    cublas::check(cublasSgemm(handle, product.b_by_columns ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n, m, k,
                              &one, b, product.b_by_columns ? k : n, a, k, &zero, out, n));
  };
}
