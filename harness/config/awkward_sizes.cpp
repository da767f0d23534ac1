#include "harness/config/awkward_sizes.hpp"

#include <algorithm>
#include <array>

namespace warpsweep {
namespace {

constexpr Index longest_side = 16384;
/// Of the sizes that are tried beyond those around a tile, so that a check stays quick.
constexpr double most_bytes = 1 << 20;

Index prime_from(Index number) {
  for (Index divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return prime_from(number + 1);
  }
  return number;
}

/// The algorithm's sizes, and any other key that makes an input large.
std::vector<std::string> size_keys(const Algorithm& algorithm) {
  std::vector<std::string> sizes = algorithm.check.sizes;
  for (const Buffer& input : algorithm.inputs()) {
    for (std::size_t i = 0; i < input.axes.size(); ++i) {
      if (!input.axes[i].empty() && input.shape[i] > longest_side &&
          std::ranges::count(sizes, input.axes[i]) == 0)
        sizes.push_back(input.axes[i]);
    }
  }
  return sizes;
}

class SizeFinder {
 public:
  SizeFinder(const Sweep& sweep, Values given, const Variant& variant, Values params)
      : sweep_(sweep),
        sizes_(size_keys(*sweep.algorithm)),
        given_(std::move(given)),
        variant_(variant),
        params_(std::move(params)) {}

  std::vector<Values> problems() const {
    const Dim3 tile{tile_along(0), tile_along(1), tile_along(2)};
    std::vector<Dim3> shapes = shapes_around(tile);
    shapes.insert(shapes.end(),
                  {{2, 2, 2}, {3, 3, 3}, {2 * tile.x, 2 * tile.y, 2 * tile.z}, {2 * tile.x, tile.y, tile.z}});
    std::vector<Values> found;
    for (const Dim3 shape : shapes) {
      if (is_meant(keys_at(shape))) found.push_back(keys_at(shape));
    }
    if (found.size() < shapes.size()) add_meant_cubes(found, tile.x);
    const Values own = sweep_.algorithm->complete(given_);
    if (is_meant(own) && (found.empty() || is_small(own))) found.push_back(own);
    return found;
  }

 private:
  Values keys_at(Dim3 shape) const {
    Values keys = given_;
    for (std::size_t i = 0; i < sizes_.size(); ++i)
      keys.set(sizes_[i], std::array{shape.x, shape.y, shape.z}[i % 3]);
    return sweep_.algorithm->complete(keys);
  }

  bool is_small(const Values& keys) const { return sweep_.algorithm->layout(keys).bytes() <= most_bytes; }

  bool is_meant(const Values& keys) const {
    try {
      if (!allowed(sweep_.conditions, keys, params_)) return false;
      sweep_.algorithm->layout(keys).bytes();
      return !variant_.objection || variant_.objection(keys, params_).empty();
    } catch (const InputError&) {
      return false;  // No such problem exists.
    }
  }

  /// A kernel that is not meant for all sizes gets the first cubes that suit it, those around a tile, and the
  /// last.
  void add_meant_cubes(std::vector<Values>& found, Index tile) const {
    std::vector<Index> sides;
    for (Index side = 1; side <= longest_side; ++side) {
      const Values keys = keys_at({side, side, side});
      if (!is_meant(keys)) continue;
      if (!sides.empty() && !is_small(keys)) break;
      sides.push_back(side);
    }
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const Index side = sides[i];
      const bool is_last =
          i + 1 == sides.size() && side < longest_side && !is_meant(keys_at({side + 1, side + 1, side + 1}));
      if (i < 3 || is_last || std::abs(side - tile) <= 1 || side == 2 * tile + 1)
        found.push_back(keys_at({side, side, side}));
    }
  }

  std::optional<Launch> first_launch(Dim3 shape) const {
    try {
      const Values keys = keys_at(shape);
      for (const Step& step :
           variant_.plan({keys, sweep_.algorithm->layout(keys), params_, Device{}}).steps) {
        if (const auto* launch = std::get_if<Launch>(&step)) return *launch;
      }
      return std::nullopt;
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  /// How much of a size one block covers, as the growth of the grid tells. Where the grid does not grow, a
  /// side of the block stands in.
  Index tile_along(std::size_t axis) const {
    constexpr Index side = 1024;
    constexpr Index factor = 1024;
    std::array sides{side, side, side};
    const std::optional<Launch> base = first_launch({side, side, side});
    sides.at(axis) *= factor;
    const std::optional<Launch> stretched = first_launch({sides[0], sides[1], sides[2]});
    if (!base || !stretched || axis >= sizes_.size()) return 8;
    const auto each = [](Dim3 shape) { return std::array{shape.x, shape.y, shape.z}; };
    for (std::size_t i = 0; i < 3; ++i) {
      const Index blocks = each(stretched->grid)[i];
      if (blocks == each(base->grid)[i]) continue;
      // A flat grid over several sizes has more blocks than one side has elements.
      const Index covered = (side * factor + blocks / 2) / blocks;
      return covered > 1 ? std::min(covered, longest_side) : std::min<Index>(base->block.x, 16);
    }
    const Index threads = std::max(base->block.x, base->block.y);
    return std::min<Index>(threads, sizes_.size() == 1 ? longest_side : 32);
  }

  const Sweep& sweep_;
  std::vector<std::string> sizes_;
  Values given_;
  const Variant& variant_;
  Values params_;
};

}  // namespace

std::vector<Dim3> shapes_around(Dim3 tile) {
  const auto each_side = [&](auto size) { return Dim3{size(tile.x), size(tile.y), size(tile.z)}; };
  const Dim3 primes = each_side([](Index side) { return prime_from(2 * side + 3); });
  return {{},
          each_side([](Index side) { return std::max<Index>(side - 1, 1); }),
          tile,
          each_side([](Index side) { return side + 1; }),
          primes,
          // A tile with whole tiles on all sides, in rows that suit vector accesses.
          each_side([](Index side) { return (3 * side + 11) / 4 * 4; }),
          {primes.x, 1, 1},
          {1, primes.y, 1},
          {1, 1, primes.z}};
}

std::vector<Values> awkward_sizes(const Sweep& sweep, const Values& given, const Variant& variant,
                                  const Values& params) {
  return SizeFinder(sweep, given, variant, params).problems();
}

}  // namespace warpsweep
