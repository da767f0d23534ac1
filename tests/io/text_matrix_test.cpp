#include <fmt/format.h>

#include <random>

#include "harness/io/numbers.hpp"
#include "harness/support/errors.hpp"
#include "tests/expect.hpp"

namespace warpsweep {
namespace {

std::vector<double> values_of(const Numbers& numbers) {
  Index count = 1;
  for (const Index side : numbers.shape) count *= side;
  std::vector<double> values(count);
  numbers.read(0, values);
  return values;
}

TEST(TextMatrix, ReadsTheFormsThatPeopleSave) {
  for (const char* text :
       {"1.5 -2\n3 40", "1.5,-2\r\n3,4e1\r\n", "1.5, -2,\r3, +40,\r", "\ufeff1,5;-2\n3;40\n;\n",
        "1,5\t-2\n3\t40", "  1.5   -2  # first\n% note\n  3 \t 40\n\n\n",
        "Matrix 2 x 2\n\nleft,right\n\"1.5\",\"-2\"\n3,40\n", "\"1,5\",-2\n3,40", "# 1 2\n// 3\n1.5 -2\n3 40",
        "1.5\u00a0\u22122 // first\n3 40 % second", "1.5\t\t-2\n3\t\t40"}) {
    const std::vector<Numbers> matrices = decode_text_matrices(text);
    ASSERT_EQ(matrices.size(), 1) << text;
    EXPECT_EQ(matrices[0].shape, (std::vector<Index>{2, 2})) << text;
    EXPECT_EQ(values_of(matrices[0]), (std::vector<double>{1.5, -2, 3, 40})) << text;
  }
}

TEST(TextMatrix, AnEmptyLineStartsASecondMatrix) {
  const std::vector<Numbers> matrices = decode_text_matrices("image\n1 2 3\n4 5 6\n\nfilter\n7\n");
  ASSERT_EQ(matrices.size(), 2);
  EXPECT_EQ(values_of(matrices[1]), std::vector<double>{7});
  EXPECT_EQ(matrices[0].place(4), "line 3");
}

TEST(TextMatrix, NamesEachFaultWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 2\n\r\n3 4\n5", "line 4: this row has 1 values, but the row on line 3 has 2"},
      {"1 2\n3 x", "line 2: \"x\" is not a number"},
      {"1 2o\n3 4", "line 1: \"2o\" is not a number"},
      {"1,,3\n4,5,6", "line 1: a value is missing"},
      {"1\n#N/A\n3", "line 2: \"#N/A\" is not a number"},
      {"1,234;5\n6;7", "line 1: the comma in \"1,234\" may mark decimals or thousands"},
      {"1\n\n2\n\n3", "line 5: a third matrix"},
      {"1 2 3 oops\n4 5 6", "line 1: \"oops\" is not a number"},
      {"about 1.5,-2,3\n4,5,6", "line 1: \"about 1.5\" is not a number"},
      {"about 1 2\n4 5", "line 1: \"about\" is not a number"},
      {"NA NA 3\n4 5 6", "line 1: \"NA\" is not a number"},
      {"1,2\n#REF!,5\n7,8", "line 2: \"#REF!\" is not a number"},
      {"1\n\"\"\n4", "line 2: a value is missing"},
      {"1\t\t3\n4\t5\t", "line 2: a value is missing between tabs"},
      {"+-1", "is not a number"},
      {"only words", "holds no numbers"},
      {std::string("1\0 \0"
                   "2\0",
                   6),
       "nor UTF-8 text"}};
  for (const auto& [text, words] : cases) EXPECT_REFUSED(decode_text_matrices(text), InputError, words);
}

TEST(TextMatrix, RandomMatricesReadBack) {
  std::mt19937 random(7);
  std::normal_distribution<double> normal(0, 1e3);
  for (int round = 0; round < 500; ++round) {
    const Index rows = 1 + static_cast<Index>(random() % 4);
    const Index columns = 1 + static_cast<Index>(random() % 4);
    const char* separator = std::array{" ", "\t", ",", ";", ", ", "   "}[random() % 6];
    const char* line_end = std::array{"\n", "\r\n", "\r"}[random() % 3];
    std::vector<double> values(rows * columns);
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = normal(random);
      text += fmt::format("{}{}", values[i], (i + 1) % columns == 0 ? line_end : separator);
    }
    const Numbers matrix = decode_text_matrices(text).at(0);
    ASSERT_EQ(matrix.shape, (std::vector{rows, columns})) << text;
    ASSERT_EQ(values_of(matrix), values) << text;
  }
}

/// Changes a few bytes at random, many times over. Each result must be read whole, or be refused.
void expect_damage_is_survived(const std::string& clean, const std::string& letters,
                               const std::function<Numbers(std::string_view)>& decode) {
  std::mt19937 random(8);
  int read = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = clean;
    for (int i = 0; i < 2; ++i)
      bytes.replace(random() % bytes.size(), random() % 2, random() % 2, letters[random() % letters.size()]);
    try {
      ASSERT_LE(values_of(decode(bytes)).size(), bytes.size());
      ++read;
    } catch (const InputError& error) {
      ASSERT_STRNE(error.what(), "");
    }
  }
  EXPECT_GT(read, 500);
}

TEST(TextMatrix, DamagedTextIsReadOrRefused) {
  expect_damage_is_survived("title\n1.5,2\n3,4\n\n5;6\n", "\"\n\r\t ,;#-+e.x1",
                            [](std::string_view text) { return decode_text_matrices(text).back(); });
}

TEST(Npy, DamagedBytesAreReadOrRefused) {
  const std::string header = "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }\n";
  const std::string clean =
      std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + "aabbccddeeff";
  EXPECT_EQ(values_of(decode_npy(clean))[1], 'c' * 257);
  expect_damage_is_survived(clean, "(),:'-09f8>\xff", decode_npy);
}

}  // namespace
}  // namespace warpsweep
