#include "harness/run/sweep_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "harness/results/ranking.hpp"
#include "harness/run/finals.hpp"
#include "harness/run/pieces.hpp"
#include "harness/support/installation.hpp"

namespace warpsweep {

SweepRun::SweepRun(Crew& crew, const std::vector<Point>& points, Output* output, Json about,
                   std::span<const Search> searches)
    : crew_(crew), output_(output), about_(std::move(about)), recorder_(crew, output), searcher_(crew) {
  const Problem* problem = nullptr;
  for (Piece& piece : pieces_of(points, searches, crew.size())) {
    if (std::exchange(problem, piece.problem) != piece.problem) groups_.push_back({Ledger(recorder_)});
    ++groups_.back().tasks_left;
    Ledger& ledger = groups_.back().ledger;
    const Task& task = tasks_.emplace_back(Task{.group = groups_.size() - 1,
                                                .first_slot = ledger.size(),
                                                .end_slot = ledger.size() + piece.points.size(),
                                                .first_pending = pending_.size(),
                                                .searches = std::move(piece.searches)});
    ledger.add(piece.points);
    for (std::size_t slot = task.first_slot; slot < task.end_slot; ++slot) {
      if (is_to_do(ledger.result(slot))) pending_.push_back(&ledger.point(slot));
    }
  }
}

Json SweepRun::context() const {
  const Settings& settings = crew_.settings();
  Json context = crew_.machine();
  context["commit"] = installation::commit();
  context["date"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  context["seed"] = settings.seed;
  context["cache"] = name_of(settings.cache);
  context["timeout_s"] = settings.timeout_s;
  context["complete"] = false;
  if (crew_.devices() != std::vector{0}) context["devices"] = crew_.devices();
  context.update(about_);
  return context;
}

void SweepRun::run() {
  if (output_ != nullptr && output_->resumes()) resume();
  if (crew_.size() == 1)
    crew_.share_out(1, [&](Crew::Member& member, std::size_t) { member.look_ahead(pending_, 0); });
  if (crew_.settings().timed) crew_.measure_ceilings();
  results_.context = context();
  if (output_ != nullptr) output_->begin(results_.context, recorder_.recalled());
  try {
    Progress progress(pending_.size(), !crew_.settings().timed);
    crew_.share_out(tasks_.size(), [&](Crew::Member& member, std::size_t position) {
      run_task(member, position, progress);
    });
  } catch (...) {
    finish();
    throw;
  }
  results_.context["complete"] = true;
  finish();
}

/// Recalls the points that searches chose, and says how much is done.
void SweepRun::resume() {
  bool has_searches = false;
  for (const Task& task : tasks_) {
    has_searches = has_searches || !task.searches.empty();
    for (const Search* search : task.searches) searcher_.recall(*search, groups_[task.group].ledger);
  }
  const std::size_t done = count_done();
  fmt::print(stderr, "{}{} points are already done\n", done,
             has_searches ? "" : fmt::format(" of {}", done + pending_.size()));
}

void SweepRun::run_task(Crew::Member& member, std::size_t position, Progress& progress) {
  const Task& task = tasks_[position];
  auto& [ledger, tasks_left, searched_on] = groups_[task.group];
  // A lone worker compiles ahead into the later tasks too, since they will be its own.
  const bool is_alone = crew_.size() == 1;
  std::span<const Point* const> upcoming = std::span(pending_).subspan(task.first_pending);
  if (!is_alone && position + 1 < tasks_.size())
    upcoming = upcoming.first(tasks_[position + 1].first_pending - task.first_pending);
  std::size_t added = is_alone ? 0 : upcoming.size();

  for (std::size_t slot = task.first_slot; slot < task.end_slot; ++slot) {
    if (!is_to_do(ledger.result(slot))) continue;
    progress.start(ledger.point(slot));
    member.look_ahead(upcoming, std::exchange(added, 0));
    upcoming = upcoming.subspan(1);
    ledger.record(member, slot, member.evaluate({&ledger.point(slot)}).front());
    progress.finish(ledger.result(slot));
  }
  for (const Search* search : task.searches) {
    if (searcher_.run(member, *search, ledger)) searched_on.insert(search->variant);
  }
  // All finalists meet on one device, whichever ran them first.
  if (--tasks_left == 0) remeasure_finalists(member, ledger, searched_on);
  if (!task.searches.empty()) member.look_ahead(upcoming, upcoming.size());
}

std::size_t SweepRun::count_done() {
  std::size_t done = 0;
  for (Group& group : groups_) done += std::ranges::count_if(group.ledger.results(), std::not_fn(is_to_do));
  return done;
}

void SweepRun::finish() {
  results_.points.reserve(count_done());
  for (Group& group : groups_) group.ledger.hand_over(results_.points, sources_);
  rank(results_.points);
  if (const std::vector<SearchSummary> begun = searches(); !begun.empty())
    results_.context["searches"] = begun;
  if (output_ != nullptr) output_->finish(results_);
}

std::vector<Point> SweepRun::sources() const {
  std::vector<Point> points;
  points.reserve(sources_.size());
  for (const Point* point : sources_) points.push_back(*point);
  return points;
}

}  // namespace warpsweep
