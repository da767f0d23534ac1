#include "harness/config/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr double most_combinations = 1e7;

using Visit = std::function<void(const Variant* variant, const Values& params)>;

void for_each_point(const Sweep& sweep, const Values& keys, const Visit& visit) {
  for (const VariantSpace& space : sweep.variants) {
    for_each_combination(space.params, [&](const Values& params) {
      if (allowed(sweep.conditions, keys, params)) visit(space.variant, params);
    });
  }
}

void refuse_too_many(const std::vector<Sweep>& sweeps) {
  double combinations = 0;
  double points = 0;
  for (const Sweep& sweep : sweeps) {
    const auto count = [&](double more) {
      points += more;
      if (points > most_points)
        sweep.place.fail(
            sweep.search
                ? "the budgets of its variants and problems add up past the limit of a million points"
                : "past the limit of a million points; a \"search\" takes a space of any size");
    };
    if (sweep.search) {
      // How far seconds go is not known before the run.
      const auto budget = static_cast<double>(sweep.search->points.value_or(1));
      for (const VariantSpace& space : sweep.variants)
        count(size_of(sweep.problems) * std::min(budget, size_of(space.params)));
      continue;
    }
    double size = 0;
    for (const VariantSpace& space : sweep.variants) size += size_of(sweep.problems) * size_of(space.params);
    if (sweep.conditions.empty()) {
      count(size);
      continue;
    }
    combinations += size;
    if (combinations > most_combinations) {
      sweep.place.fail(
          "past the limit of ten million combinations for \"where\" to choose a million points from; a "
          "\"search\" takes a space of any size");
    }
    for_each_combination(sweep.problems, [&](const Values& given) {
      for_each_point(sweep, sweep.algorithm->complete(given),
                     [&](const Variant*, const Values&) { count(1); });
    });
  }
}

void add_points(const Sweep& sweep, const LabelFilter& filter, PointList& list) {
  for_each_combination(sweep.problems, [&](const Values& given) {
    const Values keys = sweep.algorithm->complete(given);
    // Made only once a point wants it, so that "where" can rule out keys that do not fit together.
    std::shared_ptr<const Problem> problem;
    for_each_point(sweep, keys, [&](const Variant* variant, const Values& params) {
      if (!problem)
        problem = sweep.place.blame([&] { return list.problem({sweep.algorithm, keys, sweep.files}); });
      Point point{problem, variant, params};
      if (!filter.keeps(point)) return;
      point.check_expressions();
      list.add(std::move(point));
    });
  });
}

/// Many draws, so that a fault in a condition is likely to show before any work.
bool has_points(const Search& search) {
  constexpr int trials = 64;
  SearchSpace space(search);
  Dice dice(search.rules().seed);
  int found = 0;
  space.draw(dice, [&](const Position&) { return ++found == trials; });
  if (found == 0 && space.has_given_up()) {
    fmt::print(stderr, "{} is left out: no draw from its space met \"where\" and --filter\n",
               printable(label(search), 1000));
  }
  return found > 0;
}

void add_searches(const Sweep& sweep, const LabelFilter& filter, PointList& list,
                  std::vector<Search>& searches) {
  std::vector<std::shared_ptr<const Space>> spaces;
  spaces.reserve(sweep.variants.size());
  for (const VariantSpace& space : sweep.variants)
    spaces.push_back(std::make_shared<Space>(in_order(space.params)));
  for_each_combination(sweep.problems, [&](const Values& given) {
    const auto unchecked =
        std::make_shared<Problem>(Problem{sweep.algorithm, sweep.algorithm->complete(given), sweep.files});
    for (std::size_t i = 0; i < spaces.size(); ++i) {
      Search search{unchecked, sweep.variants[i].variant, spaces[i], &sweep, filter};
      if (!has_points(search)) continue;
      search.problem = sweep.place.blame([&] { return list.problem(*unchecked); });
      searches.push_back(std::move(search));
    }
  });
}

}  // namespace

std::shared_ptr<const Problem> PointList::problem(Problem wanted) {
  std::shared_ptr<const Problem>& known = problems_[label(wanted)];
  if (!known) {
    const Layout layout = wanted.layout();
    layout.bytes();  // Refuses sizes that overflow.
    for (const InputFile& file : wanted.files) {
      const Buffer& input = *find_named(layout.inputs, file.name);
      if (check_ == CheckFiles::now &&
          checked_.insert({file.data.get(), file.part, input.type, input.count()}).second)
        file.data->load(file.part, input, nullptr);
    }
    known = std::make_shared<Problem>(std::move(wanted));
  }
  return known;
}

void PointList::add(Point point) {
  const auto [entry, is_new] = group_of_.try_emplace(point.problem.get(), groups_.size());
  if (is_new) groups_.emplace_back();
  groups_[entry->second].push_back(std::move(point));
}

std::vector<Point> PointList::finish() && {
  std::vector<Point> points;
  for (std::vector<Point>& group : groups_) {
    std::unordered_set<std::string> seen;
    for (Point& point : group) {
      if (seen.insert(point.variant->name + " " + to_string(point.params)).second)
        points.push_back(std::move(point));
    }
  }
  return points;
}

Workload workload_of(const std::vector<Sweep>& sweeps, const LabelFilter& filter, CheckFiles check) {
  refuse_too_many(sweeps);
  PointList list(check);
  std::vector<Search> searches;
  for (const Sweep& sweep : sweeps) {
    if (sweep.search) {
      add_searches(sweep, filter, list, searches);
    } else {
      add_points(sweep, filter, list);
    }
  }
  return {std::move(list).finish(), std::move(searches)};
}

std::vector<Point> points_of(const std::vector<Sweep>& sweeps, const LabelFilter& filter, CheckFiles check) {
  for (const Sweep& sweep : sweeps) {
    if (sweep.search) sweep.place.fail("only run and profile can search");
  }
  return workload_of(sweeps, filter, check).points;
}

}  // namespace warpsweep
