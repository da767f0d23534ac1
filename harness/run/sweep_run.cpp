#include "harness/run/sweep_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "harness/results/ranking.hpp"
#include "harness/run/progress.hpp"
#include "harness/support/installation.hpp"

namespace warpsweep {
namespace {

bool is_to_do(const PointResult& result) { return result.fingerprint.empty(); }

}  // namespace

SweepRun::SweepRun(Supervisor& supervisor, const std::vector<Point>& points, Output* output, Json about)
    : supervisor_(supervisor),
      points_(points),
      output_(output),
      about_(std::move(about)),
      fingerprints_(supervisor.machine(), supervisor.settings()) {}

Json SweepRun::context() const {
  const Settings& settings = supervisor_.settings();
  Json context = supervisor_.machine();
  context["commit"] = installation::commit();
  context["date"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  context["seed"] = settings.seed;
  context["cache"] = settings.cache == Cache::hot ? "hot" : "cold";
  context["timeout_s"] = settings.timeout_s;
  context["complete"] = false;
  context.update(about_);
  return context;
}

void SweepRun::run() {
  std::vector<PointResult> slots(points_.size());
  std::vector<const Point*> pending;
  std::size_t current = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const PointResult* earlier = output_ != nullptr ? output_->earlier(label(points_[i])) : nullptr;
    const bool is_current =
        earlier != nullptr && earlier->fingerprint == fingerprints_.of(points_[i], earlier->outcome.status);
    current += is_current ? 1 : 0;
    if (is_current && !earlier->outcome.transient) {
      slots[i] = *earlier;
    } else {
      pending.push_back(&points_[i]);
    }
  }
  if (output_ != nullptr && output_->resumes()) {
    fmt::print(stderr, "{} of {} points are already done\n", points_.size() - pending.size(), points_.size());
  }

  supervisor_.look_ahead(pending);
  if (supervisor_.settings().timed) supervisor_.measure_ceilings();
  results_.context = context();
  if (output_ != nullptr) output_->begin(results_.context, current);
  results_.points = std::move(slots);
  try {
    run_pending(pending);
  } catch (...) {
    finish();
    throw;
  }
  results_.context["complete"] = true;
  finish();
}

void SweepRun::run_pending(const std::vector<const Point*>& pending) {
  Progress progress(pending.size(), !supervisor_.settings().timed);
  std::span<const Point* const> upcoming = pending;
  std::size_t problem_start = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const Point& point = points_[i];
    if (is_to_do(results_.points[i])) {
      progress.start(point);
      supervisor_.look_ahead(upcoming);
      upcoming = upcoming.subspan(1);
      record(point, supervisor_.evaluate({&point}).front(), false);
      progress.finish(results_.points[i]);
    }
    if (i + 1 == points_.size() || points_[i + 1].problem != point.problem) {
      remeasure_finalists(std::exchange(problem_start, i + 1), i + 1);
    }
  }
}

void SweepRun::record(const Point& point, Outcome outcome, bool remeasured) {
  PointResult& result = results_.points[&point - points_.data()];
  result = result_of(point, std::move(outcome));
  result.remeasured = remeasured;
  result.fingerprint = fingerprints_.of(point, result.outcome.status);
  if (const Machine& machine = supervisor_.machine(); result.outcome.timing && machine.ceilings) {
    result.rates = rates_of(result.time_us(), point.problem->layout(), *machine.ceilings, machine.device,
                            supervisor_.settings().cache);
  }
  if (output_ != nullptr) output_->record(result);
}

void SweepRun::remeasure_finalists(std::size_t first, std::size_t end) {
  const Ladder ladder = ladders_of(std::span(results_.points).subspan(first, end - first)).front();
  for (const std::vector<PointResult*>& variant : ladder) {
    // A resumed run may have had its final already.
    if (std::ranges::any_of(variant, &PointResult::remeasured)) continue;
    std::vector<const Point*> chosen;
    for (const PointResult* result : finalists(variant))
      chosen.push_back(&points_[result - results_.points.data()]);
    if (chosen.empty()) continue;
    std::vector<Outcome> outcomes = supervisor_.evaluate(chosen);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      // A crash cannot be laid at the door of any one finalist, so then the first measurements stand.
      const Status status = outcomes[i].status;
      if (status == Status::ok || status == Status::wrong) record(*chosen[i], std::move(outcomes[i]), true);
    }
  }
}

void SweepRun::finish() {
  std::erase_if(results_.points, is_to_do);
  rank(results_.points);
  if (output_ != nullptr) output_->finish(results_);
}

}  // namespace warpsweep
