#pragma once

#include <vector>

#include "harness/support/files.hpp"

namespace warpsweep::user {

/// The file, with every file that it includes from its own folder or `folders` in place, at any depth. #line
/// keeps each line's file and number. The one text is then all that a compile depends on. Each #include that
/// is left has a #line on either side. Throws InputError.
std::string flatten(const Path& file, const std::vector<Path>& folders);

}  // namespace warpsweep::user
