#pragma once

#include "harness/catalog/user_code.hpp"
#include "harness/user/outline.hpp"

namespace warpsweep::user {

/// The copies of a user's source that the backends compile, with every line where it was. The source's own
/// values for `macros` are gone, since they would win over ours.
ProgramText adapt(const Outline& source, const std::vector<std::string>& macros);

}  // namespace warpsweep::user
