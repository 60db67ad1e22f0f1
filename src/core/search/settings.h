#pragma once

#include <memory>
#include <vector>

#include "core/data/sample.h"
#include "core/tree/tree.h"

namespace cartreg {

class LeafModel;
class LossFunction;
class Splitter;

// How one tree is grown.
struct Settings {
  std::shared_ptr<const LossFunction> loss;
  std::shared_ptr<const LeafModel> leaf_model;
  std::shared_ptr<const Splitter> splitter;
  Index min_split = 2;
  Index min_leaf = 1;
  double min_weight = 0;  // of a child, in working units
  Index max_depth = kUnlimited;
  Index max_leaves = kUnlimited;
  // Of a guided tree: its most terms and, for each column, the printed widths
  // of its name and then its levels.
  Index max_terms = 60;
  std::vector<std::vector<Index>> label_widths;
  int digits = 2;
  Bounds bounds;  // of the root, if the tree is a branch of another

  // Whether the tree chooses its own size. Splits on a column of many labels
  // are then penalised by what so many would gain by chance.
  bool self_sized = false;
  std::vector<double> case_weights;  // see `Chance`, in loss/loss.h

  // For tests of the two search paths. 0: sort at the root. k > 0: search every
  // node by at most k buckets. Negative: whichever is faster at each node.
  int buckets = -1;

  bool may_split(Index rows, Index depth) const {
    return depth < max_depth && rows >= min_split && rows / 2 >= min_leaf;
  }

  bool allows_child(Index rows, double weight) const {
    return rows >= min_leaf && !heavier(min_weight, weight);
  }

  // Why such a node is not searched, if its responses give the reason `own`.
  Stop stop_at(Index rows, Index depth, Stop own) const {
    if (rows == 1) return Stop::kOneRow;
    if (own != Stop::kNone) return own;
    if (depth >= max_depth) return Stop::kMaxDepth;
    if (rows < min_split) return Stop::kMinSplit;
    return may_split(rows, depth) ? Stop::kNone : Stop::kRefused;
  }
};

// Sets `case_weights` from all the rows of a self-sized tree.
void set_case_weights(Settings& settings, const Sample& sample);

}  // namespace cartreg
