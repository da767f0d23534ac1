#pragma once

#include <deque>

#include "harness/results/search_summary.hpp"
#include "harness/run/crew.hpp"
#include "harness/run/fingerprint.hpp"
#include "harness/run/output.hpp"
#include "harness/run/progress.hpp"

namespace warpsweep {

/// Takes points and searches through a crew, and into an output if there is one.
class SweepRun {
 public:
  /// `about` is added to the result's context. The points and searches must outlive the run.
  SweepRun(Crew& crew, const std::vector<Point>& points, Output* output, Json about,
           std::span<const Search> searches = {});

  /// Runs every point that the output does not hold already, and then writes the result. After an interrupt
  /// or a MachineError it writes the finished points too, and then throws that on.
  void run();

  /// The finished points, ranked. They are there once run() has ended, in whatever way.
  std::vector<PointResult>& points() { return results_.points; }
  /// What each of points() is the result of.
  std::vector<Point> sources() const;
  /// Of the searches that have begun.
  std::vector<SearchSummary> searches() const;
  ResultFile results() && { return std::move(results_); }

 private:
  /// The work on one problem, which is done together since it shares a reference.
  struct Group {
    /// Those that were given, and then those that searches chose.
    std::vector<const Point*> points;
    /// An entry for each point, which has no fingerprint while the point is to do.
    std::vector<PointResult> results;
    std::size_t given = 0;
    std::vector<const Search*> searches;
    std::size_t tasks_left = 0;
    /// The positions of the points by their labels, where there are searches.
    std::unordered_map<std::string, std::size_t> slots;
    /// The variants of which a search has run a new point.
    std::set<const Variant*> searched_on;
  };

  /// A piece of a group, which one worker does.
  struct Task {
    std::size_t group;
    /// The slots of its given points, and where those that are to do start in `pending_`.
    std::size_t first_slot;
    std::size_t end_slot;
    std::size_t first_pending = 0;
    std::vector<const Search*> searches = {};
  };

  std::size_t add(Group& group, const Point& point);
  std::size_t slot_of(Group& group, const Point& chosen);
  void recall_search(Group& group, const Search& search);
  void run_tasks();
  void run_task(Crew::Member& member, std::size_t position, Progress& progress);
  void run_search(Crew::Member& member, Group& group, const Search& search);
  void record(const Crew::Member& member, Group& group, std::size_t slot, Outcome outcome, bool remeasured);
  void remeasure_finalists(Crew::Member& member, Group& group);
  void finish();
  bool has_times() const;
  Json context() const;

  Crew& crew_;
  Output* output_;
  Json about_;
  Fingerprints fingerprints_;
  std::vector<Group> groups_;
  std::vector<Task> tasks_;
  /// The given points that are to do, task by task.
  std::vector<const Point*> pending_;
  std::deque<Point> chosen_;
  std::map<const Search*, SearchSummary> summaries_;
  /// How many of the output's earlier points this run has too, unchanged.
  std::size_t recalled_ = 0;
  std::vector<const Point*> sources_;
  ResultFile results_;
};

}  // namespace warpsweep
