#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

using Row = std::vector<std::string>;

/// Rows in aligned columns. `alignment` has '<' or '>' for each column.
std::string format_table(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace warpsweep
