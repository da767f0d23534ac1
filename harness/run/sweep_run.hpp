#pragma once

#include "harness/run/fingerprint.hpp"
#include "harness/run/output.hpp"
#include "harness/run/supervisor.hpp"

namespace warpsweep {

/// Takes a list of points through a supervisor, and into an output if there is one.
class SweepRun {
 public:
  /// A problem's points must stand together. `about` is added to the result's context.
  SweepRun(Supervisor& supervisor, const std::vector<Point>& points, Output* output, Json about);

  /// Runs every point that the output does not hold already, and then writes the result. After an interrupt
  /// or a MachineError it writes the finished points too, and then throws that on.
  void run();

  /// The finished points, ranked. They are there once run() has ended, in whatever way.
  std::vector<PointResult>& points() { return results_.points; }
  ResultFile results() && { return std::move(results_); }

 private:
  void run_pending(const std::vector<const Point*>& pending);
  void record(const Point& point, Outcome outcome, bool remeasured);
  void remeasure_finalists(std::size_t first, std::size_t end);
  void finish();
  Json context() const;

  Supervisor& supervisor_;
  const std::vector<Point>& points_;
  Output* output_;
  Json about_;
  Fingerprints fingerprints_;
  /// Until finish(), an entry for each point, which has no fingerprint while the point is to do.
  ResultFile results_;
};

}  // namespace warpsweep
