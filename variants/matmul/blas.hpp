#pragma once

#include "variants/matmul/product.hpp"

namespace warpsweep::matmuls {

/// out = a * b on the CPU, by OpenBLAS. Throws Skip where that is not installed.
void multiply(const Product& product, const float* a, const float* b, float* out);
void multiply(const Product& product, const double* a, const double* b, double* out);

}  // namespace warpsweep::matmuls
