// grayscale with mistakes that published versions make.
#pragma once

#include "grayscale/luma.cuh"

namespace mistakes {

/// Blue's weight is cut to 0, so the image only looks a little dark.
template <int block>
__global__ void weight_in_integer(const unsigned char* image, unsigned char* out, Index pixels) {
  const Index pixel = Index(blockIdx.x) * block + threadIdx.x;
  if (pixel >= pixels) return;

  const unsigned char* rgb = image + pixel * grayscale::channels;
  const float red = 19595 / 65536.0F, green = 38470 / 65536.0F;
  const int blue = int(7471 / 65536.0F);
  out[pixel] = grayscale::Byte(rintf(red * rgb[0] + green * rgb[1] + blue * rgb[2]));
}

/// Reads pixels as BGR, which is right on a gray image.
template <int block>
__global__ void red_and_blue_swapped(const unsigned char* image, unsigned char* out, Index pixels) {
  const Index pixel = Index(blockIdx.x) * block + threadIdx.x;
  const grayscale::Weights right;
  const grayscale::Weights swapped{right.blue, right.green, right.red};
  if (pixel < pixels) out[pixel] = grayscale::luma(image + pixel * grayscale::channels, swapped);
}

}  // namespace mistakes
