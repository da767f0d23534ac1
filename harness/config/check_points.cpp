#include "harness/config/check_points.hpp"

#include <array>

#include "harness/config/points.hpp"

namespace warpsweep {
namespace {

Index prime_from(Index number) {
  for (Index divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return prime_from(number + 1);
  }
  return number;
}

/// The usual params, and two sets that are no powers of two. The blocks of the first are still whole warps.
std::vector<Values> params_to_check(const Variant& variant) {
  std::vector<Values> sets(3);
  for (const Param& param : variant.params) {
    const bool is_width = param.name == "block" || param.name.ends_with("_x");
    sets[0].set(param.name, param.sweep.front());
    sets[1].set(param.name, is_width ? 96 : 3);
    sets[2].set(param.name, is_width ? 23 : 5);
  }
  return sets;
}

void add_case(PointList& list, const Algorithm& algorithm, const Values& given, const Variant& variant,
              const Values& params, const Device& device) {
  const std::vector<std::string>& sizes = algorithm.check.sizes;
  const auto point_at = [&](std::optional<Dim3> shape) {
    Values keys = given;
    for (std::size_t i = 0; shape && i < sizes.size(); ++i) {
      keys.set(sizes[i], std::array{shape->x, shape->y, shape->z}.at(i));
    }
    return Point{list.problem({&algorithm, algorithm.complete(keys)}), &variant, params};
  };
  if (given.find(sizes.front()) != nullptr) return list.add(point_at(std::nullopt));

  // A plan may choose its tile by the problem's size, so the tile is that of a problem of this order.
  const Point probe = point_at(Dim3{64, 64, 64});
  Dim3 tile;
  try {
    tile = probe.plan(device).tile;
  } catch (const Skip&) {
    return list.add(probe);
  }
  if (variant.technique == Technique::vendor) tile = {32, 16, 4};
  for (const Dim3 shape : shapes_around(tile)) {
    try {
      list.add(point_at(shape));
    } catch (const InputError&) {
      continue;  // No such problem exists, as with a valid convolution of an image smaller than its filter.
    }
  }
}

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

std::vector<Point> check_points(const std::vector<const Algorithm*>& algorithms, const Device& device) {
  PointList list;
  for (const Algorithm* algorithm : algorithms) {
    const std::vector<Values>& cases = algorithm->check.cases;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (const Variant& variant : algorithm->variants) {
        // Each pair of case and params costs a compile, so the cases take turns at the unusual params.
        const std::vector<Values> sets = params_to_check(variant);
        add_case(list, *algorithm, cases[i], variant, sets[0], device);
        add_case(list, *algorithm, cases[i], variant, sets[1 + i % 2], device);
        if (cases.size() == 1) add_case(list, *algorithm, cases[i], variant, sets[2], device);
      }
    }
  }
  return std::move(list).finish();
}

}  // namespace warpsweep
