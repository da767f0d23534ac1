#include "harness/io/data_file.hpp"

#include "tests/fuzz/fuzz.hpp"

void warpsweep::read_untrusted(std::string_view bytes) {
  const Descriptor copy = memory_file();
  write_all(copy, bytes, "the copy");
  const DataFile file(path_of(copy.get()), Content::numbers);
  for (int part = 0; part < file.parts(); ++part) {
    for (const DType type : {DType::f64, DType::f32, DType::i32, DType::u8}) {
      Buffer input{.name = "input", .type = type, .shape = {}, .axes = {"height", "width"}};
      input.shape = file.shape(part, input);
      std::vector<std::byte> target(input.bytes());
      file.load(part, input, target.data());
    }
  }
}
