#include "harness/io/orientation.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

/// Exif is a TIFF file: a byte order, the offset of a directory, and there entries of 12 bytes.
std::size_t orientation_in(std::string_view tiff) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i) {
      value =
          value * 256 + static_cast<unsigned char>(tiff[at + (tiff.starts_with("II") ? bytes - 1 - i : i)]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x0112;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

Image upright(Image image, std::string_view exif) {
  const std::size_t orientation = orientation_in(exif);
  if (orientation < 2 || orientation > 8) return image;
  const bool swaps_sides = orientation >= 5;
  const bool mirrors_columns = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const Index channels = image.channels();
  Image turned(swaps_sides ? image.height() : image.width(), swaps_sides ? image.width() : image.height(),
               image.channels());
#pragma omp parallel for
  for (Index y = 0; y < turned.height(); ++y) {
    for (Index x = 0; x < turned.width(); ++x) {
      const Index column = swaps_sides ? y : x;
      const Index row = swaps_sides ? x : y;
      std::copy_n(
          &image.row(mirrors_rows ? image.height() - 1 - row
                                  : row)[(mirrors_columns ? image.width() - 1 - column : column) * channels],
          channels, &turned.row(y)[x * channels]);
    }
  }
  return turned;
}

}  // namespace warpsweep
