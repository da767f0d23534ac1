#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/catalog/values.hpp"

namespace warpsweep {

struct Axis {
  std::string name;
  std::vector<Value> values;
};

/// Every combination of its axes' values.
using Grid = std::vector<Axis>;

/// The combinations of several grids, one grid after another.
using Space = std::vector<Grid>;

/// A double, so that it cannot overflow.
inline double size_of(const Grid& grid) {
  double product = 1;
  for (const Axis& axis : grid) product *= static_cast<double>(axis.values.size());
  return product;
}

inline double size_of(const Space& space) {
  double total = 0;
  for (const Grid& grid : space) total += size_of(grid);
  return total;
}

/// The last axis changes fastest.
inline void for_each_combination(const Space& space, const std::function<void(const Values&)>& visit) {
  for (const Grid& grid : space) {
    Values values;
    const std::function<void(std::size_t)> walk = [&](std::size_t depth) {
      if (depth == grid.size()) return visit(values);
      for (const Value& value : grid[depth].values) {
        values.set(grid[depth].name, value);
        walk(depth + 1);
      }
    };
    walk(0);
  }
}

}  // namespace warpsweep
