#pragma once

#include "harness/backend/backend.hpp"
#include "harness/config/point.hpp"

namespace warpsweep {

/// One problem on its input files, computed once in this process, with no validation and no timing.
class Application {
 public:
  /// Loads the inputs. Throws InputError if they do not convert, or the problem does not fit in memory.
  explicit Application(const Problem& problem);

  void run_reference();
  /// Throws Skip if the variant cannot run this problem there.
  void run(const Point& point, Backend& backend);

  const Array& output() const { return output_; }

 private:
  Array allocate(const Buffer& buffer);

  const Problem& problem_;
  Layout layout_;
  std::vector<std::unique_ptr<std::byte[]>> storage_;
  std::vector<Array> inputs_;
  Array output_;
};

}  // namespace warpsweep
