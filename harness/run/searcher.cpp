#include "harness/run/searcher.hpp"

#include "harness/measure/statistics.hpp"
#include "harness/run/progress.hpp"
#include "harness/run/search_path.hpp"

namespace warpsweep {
namespace {

SearchStep step_of(const Outcome& outcome, Clock::time_point began) {
  SearchStep step{rounded(std::chrono::duration<double>(Clock::now() - began).count(), 4)};
  if (outcome.timing) step.time_us = rounded(median(outcome.timing->samples_us), 9);
  return step;
}

}  // namespace

Searcher::Searcher(const Crew& crew)
    : device_(crew.machine().device), has_times_(crew.settings().timed && crew.machine().backend == "cuda") {}

void Searcher::recall(const Search& search, Ledger& ledger) {
  SearchPath path(search, device_, has_times_);
  while (!path.upcoming().empty()) {
    const std::optional<SearchStep> step = ledger.result(ledger.slot_for(*path.upcoming().front())).search;
    if (!step) break;
    path.advance(*step);
  }
  if (path.summary().seen > 0) summaries_.insert_or_assign(&search, path.summary());
}

bool Searcher::run(Crew::Member& member, const Search& search, Ledger& ledger) {
  SearchPath path(search, device_, has_times_);
  std::optional<Progress> progress;  // Begins at the first point that has to run.
  std::size_t added = 0;
  while (!path.upcoming().empty()) {
    added += path.newly_upcoming();
    const std::size_t slot = ledger.slot_for(*path.upcoming().front());
    const Clock::time_point began = Clock::now();
    if (is_to_do(ledger.result(slot))) {
      summaries_.insert_or_assign(&search, path.summary());
      if (!progress) progress.emplace(path.points_left(), false, path.seconds_left());
      progress->start(ledger.point(slot));
      member.look_ahead(path.upcoming(), std::exchange(added, 0));
      Outcome outcome = member.evaluate({&ledger.point(slot)}).front();
      if (!ledger.result(slot).search) ledger.record_step(slot, step_of(outcome, began));
      ledger.record(member, slot, std::move(outcome));
      progress->finish(ledger.result(slot));
    } else if (!ledger.result(slot).search) {
      // Another sweep has run it.
      ledger.record_step(slot, step_of(ledger.result(slot).outcome, began));
    }
    path.advance(ledger.result(slot).search.value());
  }
  summaries_.insert_or_assign(&search, path.summary());
  return progress.has_value();
}

std::vector<SearchSummary> Searcher::summaries() const {
  std::vector<SearchSummary> all;
  all.reserve(summaries_.size());
  for (const auto& [search, summary] : summaries_) all.push_back(summary);
  return all;
}

}  // namespace warpsweep
