#include "variants/matmul/blas.hpp"

#include <dlfcn.h>

#include "harness/support/errors.hpp"

namespace warpsweep::matmuls {
namespace {

/// Loaded on first use: linking it would start its threads at every start of the program.
void* openblas_function(const char* name) {
  static void* const library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  skip_unless(function != nullptr,
              "the reference of matmul needs libopenblas.so.0: install libopenblas0-pthread");
  return function;
}

template <class T>
void call_gemm(const char* name, const Product& product, const T* a, const T* b, T* out) {
  // The signature and constants that the CBLAS standard fixes.
  using Gemm = void(int order, int a_form, int b_form, int m, int n, int k, T alpha, const T* a, int a_stride,
                    const T* b, int b_stride, T beta, T* out, int out_stride);
  constexpr int row_major = 101;
  constexpr int as_stored = 111;
  constexpr int transposed = 112;

  const auto m = static_cast<int>(product.m);
  const auto n = static_cast<int>(product.n);
  const auto k = static_cast<int>(product.k);
  auto* gemm = reinterpret_cast<Gemm*>(openblas_function(name));
  gemm(row_major, as_stored, product.b_by_columns ? transposed : as_stored, m, n, k, 1, a, k, b,
       product.b_by_columns ? k : n, 0, out, n);
}

}  // namespace

void multiply(const Product& product, const float* a, const float* b, float* out) {
  call_gemm("cblas_sgemm", product, a, b, out);
}

void multiply(const Product& product, const double* a, const double* b, double* out) {
  call_gemm("cblas_dgemm", product, a, b, out);
}

}  // namespace warpsweep::matmuls
