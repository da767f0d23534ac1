#pragma once

#include "harness/results/search_summary.hpp"
#include "harness/run/ledger.hpp"

namespace warpsweep {

/// Takes searches along their paths, and keeps how far each has come. A ledger is that of the search's
/// problem.
class Searcher {
 public:
  explicit Searcher(const Crew& crew);

  /// Follows the path as far as an earlier run took it, so that those points are kept whatever comes.
  void recall(const Search& search, Ledger& ledger);
  /// Follows it to its end. Returns whether that ran any point.
  bool run(Crew::Member& member, const Search& search, Ledger& ledger);

  /// Of the searches that have begun.
  std::vector<SearchSummary> summaries() const;

 private:
  Device device_;
  bool has_times_;
  std::map<const Search*, SearchSummary> summaries_;
};

}  // namespace warpsweep
