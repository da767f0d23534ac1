#pragma once

#include "harness/catalog/buffer.hpp"
#include "harness/support/files.hpp"

/// The writer of each format, beside its reader. They throw MachineError.
namespace warpsweep {

/// Gray or RGB bytes, row by row.
struct Pixels {
  const std::uint8_t* samples;
  Index width;
  Index height;
  int channels;

  const std::uint8_t* row(Index y) const { return samples + y * width * channels; }
};

void encode_png(const Pixels& pixels, AtomicFile& file);
void encode_jpeg(const Pixels& pixels, AtomicFile& file);
void encode_netpbm(const Pixels& pixels, AtomicFile& file);
void encode_npy(const Array& array, const std::vector<Index>& shape, AtomicFile& file);
/// Each number has the fewest digits that read back as the same value.
void encode_text_matrix(const Array& array, Index columns, char separator, AtomicFile& file);

}  // namespace warpsweep
