#include "harness/config/check_config.hpp"

#include <algorithm>
#include <array>

#include "harness/config/check_points.hpp"
#include "harness/config/points.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t most_param_sets = 8;
constexpr std::size_t most_cases = 16;
constexpr Index longest_side = 16384;
/// Of the sizes that are tried beyond those around a tile, so that a check stays quick.
constexpr double most_bytes = 1 << 20;

/// All of a small space. Of a large one, the first and last values of its axes, and a fixed draw of the rest.
std::vector<Values> some_combinations(const Space& space) {
  constexpr Index draws = 256;
  std::vector<Values> found;
  if (size_of(space) <= draws) {
    for_each_combination(space, [&](const Values& values) { found.push_back(values); });
    return found;
  }
  for (Index draw = 0; draw < draws; ++draw) {
    Values& values = found.emplace_back();
    const Random random = Random(1).stream(draw);
    for (const auto& [name, choices] : space[draw * space.size() / draws]) {
      const std::size_t drawn = random(static_cast<Index>(values.size())) % choices.size();
      values.set(name, choices[draw == 0 ? 0 : draw == draws - 1 ? choices.size() - 1 : drawn]);
    }
  }
  return found;
}

/// In the space of a search, blind draws may never meet "where" or launch. So these are drawn as a search
/// does.
std::vector<Values> drawn_params(const Sweep& sweep, const Values& keys, const VariantSpace& variant) {
  const Search search{std::make_shared<Problem>(Problem{sweep.algorithm, keys}), variant.variant,
                      std::make_shared<Space>(in_order(variant.params)), &sweep, LabelFilter("")};
  SearchSpace space(search);
  Dice dice(search.rules().seed);
  std::vector<Values> found;
  space.draw(dice, [&](const Position& position) {
    const Point point = space.point_at(position);
    if (!cannot_launch(point, Device{})) found.push_back(point.params);
    return found.size() == most_param_sets;
  });
  return found.empty() ? some_combinations(variant.params) : found;
}

/// The first, the last, and others evenly between.
std::vector<Values> thinned(std::vector<Values> all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<Values> kept;
  kept.reserve(most);
  for (std::size_t i = 0; i < most; ++i) kept.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return kept;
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

/// Finds the sizes at which to check one variant with one set of params.
class SizeFinder {
 public:
  /// `given` has the values of the keys that are no sizes.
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

void add_points(std::vector<Point>& points, PointList& list, const Sweep& sweep, const VariantSpace& space) {
  const bool has_fixed_inputs = sweep.algorithm->reference_file != nullptr;
  for (const Values& given : thinned(some_combinations(sweep.problems), most_cases)) {
    const Values own = sweep.algorithm->complete(given);
    std::vector<Values> sets =
        sweep.search ? drawn_params(sweep, own, space) : some_combinations(space.params);
    std::erase_if(sets, [&](const Values& params) { return !allowed(sweep.conditions, own, params); });
    for (const Values& params : thinned(sets, most_param_sets)) {
      for (const Values& keys : has_fixed_inputs
                                    ? std::vector{own}
                                    : SizeFinder(sweep, given, *space.variant, params).problems()) {
        const Problem problem{sweep.algorithm, keys,
                              has_fixed_inputs ? sweep.files : std::vector<InputFile>{}};
        points.push_back({sweep.place.blame([&] { return list.problem(problem); }), space.variant, params});
      }
    }
  }
}

}  // namespace

std::vector<Point> check_points(const std::vector<Sweep>& sweeps) {
  const auto is_users = [](const VariantSpace& space) { return space.variant->technique == Technique::user; };
  const bool any_is_users = std::ranges::any_of(
      sweeps, [&](const Sweep& sweep) { return std::ranges::any_of(sweep.variants, is_users); });
  PointList list;
  std::vector<Point> points;
  for (const Sweep& sweep : sweeps) {
    for (const VariantSpace& space : sweep.variants) {
      if (is_users(space) || !any_is_users) add_points(points, list, sweep, space);
    }
  }
  std::ranges::stable_sort(points, {}, [](const Point& point) { return point.problem->layout().bytes(); });
  for (Point& point : points) list.add(std::move(point));
  return std::move(list).finish();
}

}  // namespace warpsweep
