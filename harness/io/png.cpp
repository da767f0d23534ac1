#include <png.h>

#include <cstring>

#include "harness/io/image.hpp"
#include "harness/support/errors.hpp"

namespace warpsweep {
namespace {

struct PngReader {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* message) { throw InputError(std::string("damaged PNG: ") + message); },
      [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);

  PngReader() = default;
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

void read_png_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw InputError("the PNG is truncated");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

}  // namespace

Image decode_png(std::string_view bytes) {
  const PngReader reader;
  png_structp png = reader.png;
  png_set_read_fn(png, &bytes, read_png_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(png, reader.info);
  const bool is_wide = png_get_bit_depth(png, reader.info) == 16;
  const bool is_colour = (png_get_color_type(png, reader.info) & PNG_COLOR_MASK_COLOR) != 0;
  Image image(png_get_image_width(png, reader.info), png_get_image_height(png, reader.info),
              is_colour ? 3 : 1);

  png_set_expand(png);
  png_set_strip_alpha(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, reader.info);
  for (int pass = 0; pass < passes; ++pass) {
    for (Index y = 0; y < image.height(); ++y) {
      png_read_row(png, reinterpret_cast<png_bytep>(image.row(y).data()), nullptr);
    }
  }
  png_read_end(png, nullptr);

  // Bytes were read into the front half of their row, and are widened from the back.
  for (Index y = 0; !is_wide && y < image.height(); ++y) {
    const std::span<std::uint16_t> row = image.row(y);
    for (std::size_t i = row.size(); i-- > 0;) row[i] = reinterpret_cast<png_bytep>(row.data())[i];
  }
  return image;
}

}  // namespace warpsweep
