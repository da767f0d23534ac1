#pragma once

#include "harness/config/search_space.hpp"

namespace warpsweep {

/// When the values in input files are checked. Loading checks them too, so a command that loads its files
/// before any other work need not read them twice.
enum class CheckFiles { now, on_loading };

/// Collects points so that each comes once, and a problem's points stand together.
class PointList {
 public:
  explicit PointList(CheckFiles check = CheckFiles::now) : check_(check) {}

  /// The one shared object for a problem. Throws InputError if its keys do not fit together, or a file holds
  /// a value that its input cannot.
  std::shared_ptr<const Problem> problem(Problem wanted);
  /// The point's problem must come from problem().
  void add(Point point);
  std::vector<Point> finish() &&;

 private:
  CheckFiles check_;
  std::map<std::string, std::shared_ptr<const Problem>> problems_;
  /// The arrays of files that are known to convert to a type.
  std::set<std::tuple<const DataFile*, int, DType, Index>> checked_;
  std::map<const Problem*, std::size_t> group_of_;
  std::vector<std::vector<Point>> groups_;
};

/// What a config asks for.
struct Workload {
  /// Of the sweeps that are walked.
  std::vector<Point> points;
  /// Of the others. Each has a point at least.
  std::vector<Search> searches = {};
};

/// Throws InputError past a million points, before it builds any. A search counts with its budget.
Workload workload_of(const std::vector<Sweep>& sweeps, const LabelFilter& filter,
                     CheckFiles check = CheckFiles::now);

/// The same for a command that cannot search. Throws InputError if a sweep asks for that.
std::vector<Point> points_of(const std::vector<Sweep>& sweeps, const LabelFilter& filter,
                             CheckFiles check = CheckFiles::now);

}  // namespace warpsweep
