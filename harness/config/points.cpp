#include "harness/config/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr double most_combinations = 1e7;

/// A condition holds for a point that lacks one of its params, or leaves it to "auto".
bool allowed(const Condition& condition, const Values& keys, const Values& params) {
  for (const std::string& name : condition.names) {
    if (keys.find(name) == nullptr && std::get_if<Index>(params.find(name)) == nullptr) return true;
  }
  return condition.place.blame([&] {
    return condition.expression.holds([&](const std::string& name) {
      const Value* key = keys.find(name);
      return key != nullptr ? *key : params.at(name);
    });
  });
}

using Visit = std::function<void(const Variant* variant, const Values& params)>;

void for_each_point(const Sweep& sweep, const Values& keys, const Visit& visit) {
  for (const VariantSpace& space : sweep.variants) {
    for_each_combination(space.params, [&](const Values& params) {
      const auto holds = [&](const Condition& condition) { return allowed(condition, keys, params); };
      if (std::ranges::all_of(sweep.conditions, holds)) visit(space.variant, params);
    });
  }
}

void refuse_too_many(const std::vector<Sweep>& sweeps) {
  double combinations = 0;
  double points = 0;
  for (const Sweep& sweep : sweeps) {
    const auto count = [&](double more) {
      points += more;
      if (points > most_points) sweep.place.fail("past the limit of a million points");
    };
    double size = 0;
    for (const VariantSpace& space : sweep.variants) size += size_of(sweep.problems) * size_of(space.params);
    if (sweep.conditions.empty()) {
      count(size);
      continue;
    }
    combinations += size;
    if (combinations > most_combinations) {
      sweep.place.fail(
          "past the limit of ten million combinations for \"where\" to choose a million points from");
    }
    for_each_combination(sweep.problems, [&](const Values& given) {
      for_each_point(sweep, sweep.algorithm->complete(given),
                     [&](const Variant*, const Values&) { count(1); });
    });
  }
}

}  // namespace

LabelFilter::LabelFilter(const std::string& expression) {
  if (expression.empty()) return;
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), expression.c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE)) {
    std::array<char, 200> words{};
    regerror(error, compiled.get(), words.data(), words.size());
    throw InputError(fmt::format("--filter {}: {}", printable(expression), words.data()));
  }
  compiled_.reset(compiled.release(), [](regex_t* regex) {
    regfree(regex);
    delete regex;
  });
}

bool LabelFilter::keeps(const Point& point) const {
  return !compiled_ || regexec(compiled_.get(), label(point).c_str(), 0, nullptr, 0) == 0;
}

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

std::vector<Point> points_of(const std::vector<Sweep>& sweeps, const LabelFilter& filter, CheckFiles check) {
  refuse_too_many(sweeps);
  PointList list(check);
  for (const Sweep& sweep : sweeps) {
    for_each_combination(sweep.problems, [&](const Values& given) {
      const Values keys = sweep.algorithm->complete(given);
      // Made only once a point wants it, so that "where" can rule out keys that do not fit together.
      std::shared_ptr<const Problem> problem;
      for_each_point(sweep, keys, [&](const Variant* variant, const Values& params) {
        if (!problem)
          problem = sweep.place.blame([&] { return list.problem({sweep.algorithm, keys, sweep.files}); });
        Point point{problem, variant, params};
        if (filter.keeps(point)) list.add(std::move(point));
      });
    });
  }
  return std::move(list).finish();
}

}  // namespace warpsweep
