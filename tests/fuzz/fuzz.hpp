#pragma once

#include <cstdint>
#include <string_view>

#include "harness/support/errors.hpp"

namespace warpsweep {

/// Each fuzzer defines this. It may throw InputError, and any other exception is a finding.
void read_untrusted(std::string_view bytes);

}  // namespace warpsweep

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    warpsweep::read_untrusted({reinterpret_cast<const char*>(data), size});
  } catch (const warpsweep::InputError&) {
    return 0;
  }
  return 0;
}
