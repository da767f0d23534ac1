#include "harness/io/image.hpp"

#include <fmt/core.h>

#include "harness/support/errors.hpp"

namespace warpsweep {

Image::Image(Index width, Index height, int channels) : width_(width), height_(height), channels_(channels) {
  constexpr Index most_pixels = Index{1} << 31;
  if (width < 1 || height < 1 || width > most_pixels / height) {
    throw InputError(fmt::format("the image is {}x{}, and must have from 1 to 2^31 pixels", width, height));
  }
  samples_.reset(new (std::nothrow) std::uint16_t[width * height * channels]);
  if (!samples_) throw InputError(fmt::format("there is not enough memory for a {}x{} image", width, height));
}

Image decode_image(std::string_view bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes);
  for (const char* magic : {"P2", "P3", "P5", "P6"}) {
    if (bytes.starts_with(magic)) return decode_netpbm(bytes);
  }
  throw InputError("the file does not begin as a PNG, JPEG, PGM or PPM image does");
}

}  // namespace warpsweep
