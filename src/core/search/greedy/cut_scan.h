// What the scan hands to the rest of the search.
//
// Only the scan itself (scan.h) is compiled once for each loss. It offers each
// legal cut's gain to a `CutScan`, and describes the few cuts that are wanted
// as a `Candidate`, which is the same for every loss.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/loss/loss.h"
#include "core/search/settings.h"
#include "core/util/function_ref.h"
#include "core/util/workers.h"

namespace cartreg {

class LevelSearch;

// All that is fixed while one node's splits are compared, apart from the loss.
struct SplitRules {
  SplitRules(const Summary& own_summary, const Table& own_table, Index rows,
             const Settings& limits, Bounds own_bounds, Monitor& own_monitor)
      : summary(own_summary),
        table(own_table),
        n(rows),
        settings(limits),
        bounds(own_bounds),
        monitor(own_monitor) {}

  const Summary& summary;
  const Table& table;
  Index n;  // the node's number of rows
  const Settings& settings;
  Bounds bounds;
  Monitor& monitor;

  const Column& column(Index j) const { return table.columns[j]; }

  // Gains at or above this tie with `best`. A running sum of like terms can
  // drift one way, hence the part that grows with the rows.
  double tie_with(double best) const {
    return best - summary.gain_slack - std::abs(best) * kEpsilon * n / 2;
  }
};

// One legal cut. Its children are in the order of the scan, which for a
// category may be the mirror image of the split's.
struct Candidate {
  struct Child {
    Index n;
    double weight;
    double value;
    double loss;  // only if the `CutScan` asks for it
  };

  Index column;
  Index after;  // the last atom on the left; ties go to the lowest
  bool missing_left;
  double gain;
  std::array<Child, 2> children;

  // Set for a category, and valid only while the cut is being visited.
  const LevelSearch* levels = nullptr;
  // Set for a number: the values on either side. `above` is NaN if the cut
  // parts the observed values from the missing ones.
  double below = kNaN;
  double above = kNaN;
  bool has_missing = false;

  bool is_mirrored() const;
  // A set of levels is cut short after `most` of them.
  Split split(const SplitRules& node, Index most = kUnlimited) const;
};

// Receives the cuts of one column. A cut's score is its gain less any penalty.
class CutScan {
 public:
  using Visit = FunctionRef<void(const Candidate&)>;

  // Finds the best score. If that neither ties with nor beats `rival`, the
  // result may be anything less.
  CutScan(const SplitRules& node, double rival)
      : node_(node), rival_(rival), floor_(node.tie_with(rival)) {}

  // Visits the cuts that score at least `floor`.
  CutScan(const SplitRules& node, double floor, const Visit* visit,
          bool with_losses = false)
      : node_(node), floor_(floor), visit_(visit), with_losses_(with_losses) {}

  // Scans a `NumericCuts` or a `LevelCuts`.
  template <class Cuts>
  void operator()(Cuts&& cuts) {
    cuts.scan(*this);
  }

  // Cuts that score less may be skipped. It rises as better ones are offered.
  const double& floor() const { return floor_; }
  double best() const { return best_; }
  bool with_losses() const { return with_losses_; }

  // Returns whether the cut is to be visited.
  bool offer(double score) {
    if (visit_ != nullptr) return !(score < floor_);
    best_ = std::max(best_, score);
    if (score > rival_) {
      rival_ = score;
      floor_ = node_.tie_with(score);
    }
    return false;
  }
  void visit(const Candidate& cut) const { (*visit_)(cut); }

 private:
  const SplitRules& node_;
  double best_ = -kInfinity;
  double rival_ = -kInfinity;
  double floor_;
  const Visit* visit_ = nullptr;
  bool with_losses_ = false;
};

}  // namespace cartreg
