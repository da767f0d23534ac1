#include <cstdio>
// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
// (So these stay apart.)
#include <jerror.h>

#include <algorithm>
#include <array>
#include <vector>

#include "harness/io/image.hpp"
#include "harness/support/errors.hpp"

namespace warpsweep {
namespace {

[[noreturn]] void refuse_jpeg(j_common_ptr state) {
  if (state->err->msg_code == JWRN_JPEG_EOF) throw InputError("the JPEG is truncated");
  std::array<char, JMSG_LENGTH_MAX> words{};
  state->err->format_message(state, words.data());
  throw InputError(std::string("cannot decode the JPEG: ") + words.data());
}

/// libjpeg only warns about lost pixels, and makes up others. Stray bytes and odd headers lose none.
void on_jpeg_message(j_common_ptr state, int level) {
  constexpr std::array harmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM, JWRN_NOT_SEQUENTIAL};
  if (level < 0 && std::ranges::count(harmless, state->err->msg_code) == 0) refuse_jpeg(state);
}

struct JpegReader {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct state{};

  JpegReader() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = refuse_jpeg;
    errors.emit_message = on_jpeg_message;
    jpeg_create_decompress(&state);
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&state); }
};

}  // namespace

Image decode_jpeg(std::string_view bytes) {
  JpegReader reader;
  jpeg_decompress_struct& state = reader.state;
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&state, TRUE);
  Image image(state.image_width, state.image_height, state.num_components == 1 ? 1 : 3);
  jpeg_start_decompress(&state);

  std::vector<JSAMPLE> line(std::size_t{state.output_width} * state.output_components);
  for (Index y = 0; y < image.height(); ++y) {
    JSAMPROW start = line.data();
    jpeg_read_scanlines(&state, &start, 1);
    const std::span<std::uint16_t> row = image.row(y);
    if (state.out_color_space != JCS_CMYK) {
      std::copy_n(line.begin(), row.size(), row.begin());
      continue;
    }
    // CMYK is stored inverted, so a colour is its channel times the black channel.
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = (line[i / 3 * 4 + i % 3] * line[i / 3 * 4 + 3] + 127) / 255;
  }
  jpeg_finish_decompress(&state);
  return image;
}

}  // namespace warpsweep
