// Floors: the lower bounds of the branch and bound. A subproblem is all the
// trees that start with one of a set of splits.
//
// Take a set of splits for a node. Some rows go left under all of them, some go
// right, and the rest are open. Give the open rows to both children as ghosts,
// which count as rows but have no weight. Any tree that starts with one of the
// splits is then still legal in each child, since no node has fewer rows than
// before; and it loses no more, since only terms have left its sums of squares.
// So the least losses of the two children add up to a floor for all such trees.
// Halving the set closes some open rows and can only raise the floor. With none
// open it is the loss of the best tree.
//
// A child's least loss is in turn the least over its options: the columns for a
// last split, or sets of splits with options of their own. An option whose
// floor, with that of the other child, passes the cutoff is in no tree worth
// finding. It is dropped, and both halves of the set inherit only the others.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "core/search/optimal/clock.h"
#include "core/search/optimal/stump.h"

namespace cartreg::optimal {

// The trees of depth 1 on one column.
struct DepthOne {
  Index column = 0;
  double floor = 0;
};

template <class Option>
struct Child {
  std::vector<Option> options;
  double floor = 0;
  bool listed = false;  // until then, every column is an option
  bool stale = true;    // its rows have changed since the floor was found
};

template <class Option>
struct Subproblem {
  SplitSet splits;
  Index open = 0;   // how many rows are open
  Index pivot = 0;  // the open rank that halves the set
  double floor = 0;
  std::array<Child<Option>, 2> children;
};

// Trees of depth 2.
using DepthTwo = Subproblem<DepthOne>;

// Trees of depth 3.
struct DepthThree : Subproblem<DepthTwo> {
  // Once no row is open: each child's best split, unless that is a leaf.
  std::array<std::optional<SplitSet>, 2> below;
};

// The memory that a problem takes, roughly.
std::size_t bytes(const DepthTwo& subtree);
std::size_t bytes(const DepthThree& problem);

// Drops all but the few most promising options, at every level.
void narrow(DepthTwo& subtree);
void narrow(DepthThree& problem);

// Finds floors, for one thread. Losses within `slack` are equal.
class Bounder {
 public:
  Bounder(const Settings& settings, double slack, Progress& progress,
          double deadline)
      : settings_(settings),
        slack_(slack),
        progress_(progress),
        deadline_(deadline),
        scanner_(settings) {}

  // Raises the problem's floor, which is valid for trees with a loss up to
  // `cutoff`. If it is then within the cutoff and no row is open, it is the
  // loss of the problem's best tree.
  void tighten(DepthTwo& subtree, const Subset& rows, double cutoff);
  void tighten(DepthThree& problem, const Subset& rows, double cutoff);

  // The subproblems that send the pivot left and right.
  template <class F>
  std::array<F, 2> halve(F problem) const {
    std::array<F, 2> halves;
    halves[kLeft] = problem;
    halves[kRight] = std::move(problem);
    for (const Way way : kWays) send_pivot(halves[way], way);
    return halves;
  }

  // How many values have been read.
  std::uint64_t work() const { return work_; }

 private:
  // The other child only loses ghosts, which matters only under size limits.
  template <class Option>
  void send_pivot(Subproblem<Option>& problem, Way way) const {
    problem.splits.send(problem.pivot, way);
    problem.children[way].stale = true;
    if (settings_.min_leaf > 1 || settings_.min_split > 2) {
      problem.children[opposite(way)].stale = true;
    }
  }

  template <class Option>
  bool survey(Subproblem<Option>& problem, const Subset& rows) const;
  void prepare(Child<DepthTwo>& child, const Subset& rows) const;
  template <class Keep>
  void refine(Child<DepthTwo>& child, const Subset& rows, const double& cutoff,
              double tolerance, Keep&& keep);
  void solve(DepthThree& problem, const std::array<Subset, 2>& rows,
             std::array<double, 2> best, double cutoff);
  void spend(Index values);

  const Settings& settings_;
  double slack_;
  Progress& progress_;
  double deadline_;
  StumpScanner scanner_;
  std::uint64_t work_ = 0;
  std::uint64_t next_check_ = 0;
};

}  // namespace cartreg::optimal
