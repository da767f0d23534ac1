#include "harness/run/sweep_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "harness/measure/statistics.hpp"
#include "harness/results/ranking.hpp"
#include "harness/run/pieces.hpp"
#include "harness/run/search_path.hpp"
#include "harness/support/installation.hpp"

namespace warpsweep {
namespace {

bool is_to_do(const PointResult& result) { return result.fingerprint.empty(); }

SearchStep step_of(const Outcome& outcome, Clock::time_point began) {
  SearchStep step{rounded(std::chrono::duration<double>(Clock::now() - began).count(), 4)};
  if (outcome.timing) step.time_us = rounded(median(outcome.timing->samples_us), 9);
  return step;
}

}  // namespace

SweepRun::SweepRun(Crew& crew, const std::vector<Point>& points, Output* output, Json about,
                   std::span<const Search> searches)
    : crew_(crew), output_(output), about_(std::move(about)), fingerprints_(crew.machine(), crew.settings()) {
  const Problem* problem = nullptr;
  for (Piece& piece : pieces_of(points, searches, crew.size())) {
    if (std::exchange(problem, piece.problem) != piece.problem) groups_.emplace_back();
    Group& group = groups_.back();
    group.points.insert(group.points.end(), piece.points.begin(), piece.points.end());
    group.searches.insert(group.searches.end(), piece.searches.begin(), piece.searches.end());
    tasks_.push_back({.group = groups_.size() - 1,
                      .first_slot = std::exchange(group.given, group.points.size()),
                      .end_slot = group.points.size(),
                      .searches = std::move(piece.searches)});
    ++group.tasks_left;
  }
}

bool SweepRun::has_times() const { return crew_.settings().timed && crew_.machine().backend == "cuda"; }

Json SweepRun::context() const {
  const Settings& settings = crew_.settings();
  Json context = crew_.machine();
  context["commit"] = installation::commit();
  context["date"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  context["seed"] = settings.seed;
  context["cache"] = settings.cache == Cache::hot ? "hot" : "cold";
  context["timeout_s"] = settings.timeout_s;
  context["complete"] = false;
  if (crew_.devices() != std::vector{0}) context["devices"] = crew_.devices();
  context.update(about_);
  return context;
}

void SweepRun::run() {
  std::size_t known = 0;
  for (Group& group : groups_) {
    group.results.reserve(group.given);
    for (const Point* point : std::exchange(group.points, {})) add(group, *point);
    for (const Search* search : group.searches) recall_search(group, *search);
    known += group.given +
             std::ranges::count_if(std::span(group.results).subspan(group.given), std::not_fn(is_to_do));
  }
  for (Task& task : tasks_) {
    const Group& group = groups_[task.group];
    task.first_pending = pending_.size();
    for (std::size_t slot = task.first_slot; slot < task.end_slot; ++slot) {
      if (is_to_do(group.results[slot])) pending_.push_back(group.points[slot]);
    }
  }
  if (output_ != nullptr && output_->resumes()) {
    const bool searches =
        std::ranges::any_of(groups_, [](const Group& group) { return !group.searches.empty(); });
    fmt::print(stderr, "{}{} points are already done\n", known - pending_.size(),
               searches ? "" : fmt::format(" of {}", known));
  }

  if (crew_.size() == 1)
    crew_.share_out(1, [&](Crew::Member& member, std::size_t) { member.look_ahead(pending_, 0); });
  if (crew_.settings().timed) crew_.measure_ceilings();
  results_.context = context();
  if (output_ != nullptr) output_->begin(results_.context, recalled_);
  try {
    run_tasks();
  } catch (...) {
    finish();
    throw;
  }
  results_.context["complete"] = true;
  finish();
}

/// Gives the point a slot, and there the output's earlier result if that still holds.
std::size_t SweepRun::add(Group& group, const Point& point) {
  const std::size_t slot = group.points.size();
  group.points.push_back(&point);
  PointResult& result = group.results.emplace_back();
  const std::string name = label(point);
  if (!group.searches.empty()) group.slots.emplace(name, slot);
  const PointResult* earlier = output_ != nullptr ? output_->earlier(name) : nullptr;
  if (earlier == nullptr || earlier->fingerprint != fingerprints_.of(point, earlier->outcome.status))
    return slot;
  ++recalled_;
  // A transient point runs again, but a search keeps to the path that it took after it.
  result.search = earlier->search;
  if (!earlier->outcome.transient) result = *earlier;
  return slot;
}

std::size_t SweepRun::slot_of(Group& group, const Point& chosen) {
  const auto found = group.slots.find(label(chosen));
  return found != group.slots.end() ? found->second : add(group, chosen_.emplace_back(chosen));
}

/// Follows a search's path as far as an earlier run took it, so that those points are kept whatever comes.
void SweepRun::recall_search(Group& group, const Search& search) {
  if (output_ == nullptr || !output_->resumes()) return;
  SearchPath path(search, crew_.machine().device, has_times());
  while (!path.upcoming().empty()) {
    const std::optional<SearchStep> step = group.results[slot_of(group, *path.upcoming().front())].search;
    if (!step) break;
    path.advance(*step);
  }
  if (path.summary().seen > 0) summaries_.insert_or_assign(&search, path.summary());
}

void SweepRun::run_tasks() {
  Progress progress(pending_.size(), !crew_.settings().timed);
  crew_.share_out(tasks_.size(),
                  [&](Crew::Member& member, std::size_t position) { run_task(member, position, progress); });
}

void SweepRun::run_task(Crew::Member& member, std::size_t position, Progress& progress) {
  const Task& task = tasks_[position];
  Group& group = groups_[task.group];
  // A lone worker compiles ahead into the later tasks too, since they will be its own.
  const bool is_alone = crew_.size() == 1;
  std::span<const Point* const> upcoming = std::span(pending_).subspan(task.first_pending);
  if (!is_alone && position + 1 < tasks_.size())
    upcoming = upcoming.first(tasks_[position + 1].first_pending - task.first_pending);
  std::size_t added = is_alone ? 0 : upcoming.size();

  for (std::size_t slot = task.first_slot; slot < task.end_slot; ++slot) {
    if (!is_to_do(group.results[slot])) continue;
    progress.start(*group.points[slot]);
    member.look_ahead(upcoming, std::exchange(added, 0));
    upcoming = upcoming.subspan(1);
    record(member, group, slot, member.evaluate({group.points[slot]}).front(), false);
    progress.finish(group.results[slot]);
  }
  for (const Search* search : task.searches) run_search(member, group, *search);
  // All finalists meet on one device, whichever ran them first.
  if (--group.tasks_left == 0) remeasure_finalists(member, group);
  if (!task.searches.empty()) member.look_ahead(upcoming, upcoming.size());
}

void SweepRun::run_search(Crew::Member& member, Group& group, const Search& search) {
  SearchPath path(search, crew_.machine().device, has_times());
  std::optional<Progress> progress;
  std::size_t added = 0;
  while (!path.upcoming().empty()) {
    added += path.newly_upcoming();
    const std::size_t slot = slot_of(group, *path.upcoming().front());
    // Another worker's search may move the results while this one waits.
    const auto result = [&]() -> PointResult& { return group.results[slot]; };
    const Clock::time_point began = Clock::now();
    if (is_to_do(result())) {
      summaries_.insert_or_assign(&search, path.summary());
      if (!progress) progress.emplace(path.points_left(), false, path.seconds_left());
      progress->start(*group.points[slot]);
      member.look_ahead(path.upcoming(), std::exchange(added, 0));
      Outcome outcome = member.evaluate({group.points[slot]}).front();
      if (!result().search) result().search = step_of(outcome, began);
      record(member, group, slot, std::move(outcome), false);
      group.searched_on.insert(search.variant);
      progress->finish(result());
    } else if (!result().search) {
      // Another sweep has run it.
      result().search = step_of(result().outcome, began);
      if (output_ != nullptr) output_->record(result());
    }
    path.advance(result().search.value());
  }
  summaries_.insert_or_assign(&search, path.summary());
}

void SweepRun::record(const Crew::Member& member, Group& group, std::size_t slot, Outcome outcome,
                      bool remeasured) {
  const Point& point = *group.points[slot];
  PointResult& result = group.results[slot];
  const std::optional<SearchStep> step = result.search;
  result = result_of(point, std::move(outcome));
  result.search = step;
  result.remeasured = remeasured;
  result.fingerprint = fingerprints_.of(point, result.outcome.status);
  if (crew_.size() > 1) result.device_index = member.supervisor().settings().device_index;
  if (const Machine& machine = member.supervisor().machine(); result.outcome.timing && machine.ceilings) {
    result.rates = rates_of(result.time_us(), point.problem->layout(), *machine.ceilings, machine.device,
                            crew_.settings().cache);
  }
  if (output_ != nullptr) output_->record(result);
}

void SweepRun::remeasure_finalists(Crew::Member& member, Group& group) {
  const auto slot_of = [&](const PointResult* result) -> std::size_t {
    return result - group.results.data();
  };
  for (const Ladder& ladder : ladders_of(group.results)) {
    for (const std::vector<PointResult*>& variant : ladder) {
      // A resumed run may have had its final already, which stands unless a search has gone on since.
      if (std::ranges::any_of(variant, &PointResult::remeasured) &&
          !group.searched_on.contains(group.points[slot_of(variant[0])]->variant))
        continue;
      const std::vector<PointResult*> close = finalists(variant);
      if (close.empty()) continue;
      std::vector<const Point*> chosen;
      chosen.reserve(close.size());
      for (const PointResult* result : close) chosen.push_back(group.points[slot_of(result)]);
      std::vector<Outcome> outcomes = member.evaluate(chosen);
      for (std::size_t i = 0; i < close.size(); ++i) {
        // A crash cannot be laid at the door of any one finalist, so then the first measurements stand.
        const Status status = outcomes[i].status;
        if (status == Status::ok || status == Status::wrong)
          record(member, group, slot_of(close[i]), std::move(outcomes[i]), true);
      }
    }
  }
}

void SweepRun::finish() {
  for (Group& group : groups_) {
    for (std::size_t slot = 0; slot < group.points.size(); ++slot) {
      if (!is_to_do(group.results[slot])) sources_.push_back(group.points[slot]);
    }
  }
  results_.points.reserve(sources_.size());
  for (Group& group : groups_) {
    for (PointResult& result : std::exchange(group.results, {})) {
      if (!is_to_do(result)) results_.points.push_back(std::move(result));
    }
  }
  rank(results_.points);
  if (!summaries_.empty()) results_.context["searches"] = searches();
  if (output_ != nullptr) output_->finish(results_);
}

std::vector<Point> SweepRun::sources() const {
  std::vector<Point> points;
  points.reserve(sources_.size());
  for (const Point* point : sources_) points.push_back(*point);
  return points;
}

std::vector<SearchSummary> SweepRun::searches() const {
  std::vector<SearchSummary> all;
  all.reserve(summaries_.size());
  for (const auto& [search, summary] : summaries_) all.push_back(summary);
  return all;
}

}  // namespace warpsweep
