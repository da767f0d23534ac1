#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "harness/catalog/values.hpp"

namespace warpsweep {

/// Gray or RGB pixels, row by row. Samples go up to 255, or to 65535 if the file has more than 8 bits.
class Image {
 public:
  /// Throws InputError if it is empty or has over 2^31 pixels. Memory is taken only as rows are written.
  Image(Index width, Index height, int channels);

  Index width() const { return width_; }
  Index height() const { return height_; }
  int channels() const { return channels_; }

  std::span<std::uint16_t> row(Index y) {
    return {&samples_[y * width_ * channels_], static_cast<std::size_t>(width_ * channels_)};
  }

  /// The brightness of a pixel, by its row-major index, as Pillow's mode "L" has it.
  std::uint32_t gray(Index pixel) const {
    const std::uint16_t* at = &samples_[pixel * channels_];
    return channels_ == 1 ? at[0] : (19595U * at[0] + 38470U * at[1] + 7471U * at[2] + 32768U) >> 16;
  }

  /// A sample of the image as RGB, by its row-major index.
  std::uint32_t colour(Index sample) const { return samples_[channels_ == 1 ? sample / 3 : sample]; }

 private:
  Index width_;
  Index height_;
  int channels_;
  std::unique_ptr<std::uint16_t[]> samples_;
};

/// Whether the bytes begin as a PNG, JPEG, PGM or PPM file does.
bool looks_like_image(std::string_view bytes);

/// Decodes such bytes. Alpha is dropped and palettes are looked up. Throws InputError if they are damaged or
/// cut short.
Image decode_image(std::string_view bytes);

Image decode_png(std::string_view bytes);
Image decode_jpeg(std::string_view bytes);
Image decode_netpbm(std::string_view bytes);

}  // namespace warpsweep
