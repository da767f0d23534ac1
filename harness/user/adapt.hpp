#pragma once

#include "harness/catalog/user_code.hpp"
#include "harness/user/outline.hpp"

namespace warpsweep::user {

/// The copies of a user's source that the backends compile, with every line where it was. The source's own
/// values for `macros` are gone, since they would win over ours.
ProgramText adapt(const Outline& source, const std::vector<std::string>& macros);

/// The macro through which those copies take the value of `name`. A constant keeps its name, type and scope.
std::string macro_for(const Outline& source, const std::string& name);

}  // namespace warpsweep::user
