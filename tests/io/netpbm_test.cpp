#include <fmt/core.h>

#include <random>

#include "harness/io/image.hpp"
#include "harness/support/errors.hpp"
#include "tests/expect.hpp"

namespace warpsweep {
namespace {

std::vector<int> samples_of(Image image) {
  std::vector<int> samples;
  for (Index y = 0; y < image.height(); ++y)
    samples.insert(samples.end(), image.row(y).begin(), image.row(y).end());
  return samples;
}

TEST(Netpbm, ReadsCommentsAndWindowsLineEnds) {
  const std::vector<int> expected{10, 13, 32, 255};
  EXPECT_EQ(samples_of(decode_image("P2 # a\r\n# b\r\n2 2\r\n255\r\n10\t13\r\n32 255\r\n\r\n")), expected);
  EXPECT_EQ(samples_of(decode_image("P5\n2 2\n255\n\n\r \xff")), expected);
  EXPECT_EQ(samples_of(decode_image("P5\r\n2 2\r\n255\r\n\n\r \xff")), expected);
}

TEST(Netpbm, ScalesTheLargestValueToWhite) {
  EXPECT_EQ(samples_of(decode_image("P2 3 1 15 0 1 15")), (std::vector{0, 17, 255}));
}

TEST(Netpbm, NamesEachFault) {
  EXPECT_REFUSED(decode_image("P2\n2 1\n9\n1 10"), InputError, "line 4: expected a sample from 0 to 9");
  EXPECT_REFUSED(decode_image("P2\n1 1\n9\n1\n2"), InputError, "line 5: there are more samples");
  EXPECT_REFUSED(decode_image("P5\n0 1\n9\n"), InputError, "expected a width");
  EXPECT_REFUSED(decode_image("P6\n40000 40000\n255\nabc"), InputError, "truncated");
  EXPECT_REFUSED(decode_image("P5\n99999 99999\n255\n"), InputError, "2^31 pixels");
}

TEST(Netpbm, RandomImagesReadBackAndEveryCutIsRefused) {
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    const char kind = "2356"[random() % 4];
    const bool is_text = kind < '5';
    const auto width = 1 + random() % 4;
    const auto height = 1 + random() % 4;
    const unsigned largest = random() % 2 == 0 ? 255 : 65535;
    std::vector<int> samples(width * height * (kind == '3' || kind == '6' ? 3 : 1));
    std::string bytes = fmt::format("P{}\n{} {}\n{}\n", kind, width, height, largest);
    std::size_t last_sample = 0;
    for (int& sample : samples) {
      sample = static_cast<int>(random() % (largest + 1));
      last_sample = bytes.size();
      if (is_text) bytes += fmt::format("{} ", sample);
      if (!is_text && largest > 255) bytes += static_cast<char>(sample >> 8);
      if (!is_text) bytes += static_cast<char>(sample);
    }
    ASSERT_EQ(samples_of(decode_image(bytes)), samples);
    ASSERT_THROW(decode_image(bytes.substr(0, random() % (last_sample + 1))), InputError);
  }
}

}  // namespace
}  // namespace warpsweep
