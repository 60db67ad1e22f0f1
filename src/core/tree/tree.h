// A tree: its nodes in preorder, and the one rule that routes a value.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/table.h"
#include "core/tree/equation.h"

namespace cartreg {

// The range that monotone constraints leave for a node's value.
struct Bounds {
  double lower = -kInfinity;
  double upper = kInfinity;

  double clip(double value) const {
    return std::min(std::max(value, lower), upper);
  }
};

// Why a node is a leaf.
enum class Stop : std::uint8_t {
  kNone,
  kOneRow,
  kConstant,  // its responses are all the same
  kExact,     // its equation leaves nothing to explain
  kMaxDepth,
  kMinSplit,
  kAlike,    // no predictor varies in it
  kRefused,  // every split is illegal, or is not worth its penalty
  kMaxLeaves,
  kPruned,
};

struct Split {
  Index column = 0;
  bool missing_left = false;
  bool levels_left = false;
  bool by_hand = false;  // set by the user, and not by a search
  // Infinity parts observed values from missing ones, whatever the column.
  double threshold = kNaN;
  // For categories, the ascending codes of the smaller child, which is the left
  // one if `levels_left`. Every other code goes to the larger child.
  std::vector<int> levels;

  bool goes_left(double x) const {
    if (std::isnan(x)) return missing_left;
    if (levels.empty()) return x <= threshold;
    return std::binary_search(levels.begin(), levels.end(), x) == levels_left;
  }

  // The bounds of a child, if `direction` is the column's and `middle` lies
  // half way between the two children's values.
  Bounds narrow(Bounds bounds, int direction, double middle, bool left) const {
    if (direction != 0 && threshold < kInfinity)
      ((direction > 0) == left ? bounds.upper : bounds.lower) =
          bounds.clip(middle);
    return bounds;
  }

  bool operator==(const Split& other) const {
    return column == other.column && missing_left == other.missing_left &&
           levels == other.levels &&
           (levels.empty() ? threshold == other.threshold
                           : levels_left == other.levels_left);
  }
};

struct Node {
  Index parent = 0;  // the root is its own parent
  Index right = 0;   // 0 in a leaf; the left child is the next node
  Index depth = 0;
  Index n = 0;
  double weight = 0;
  double value = 0;
  double free_value = 0;  // before any monotone bounds or shrinkage
  double loss = 0;
  // The loss that the split removed as it was grown, and how far rounding may
  // have moved that.
  double gain = 0;
  double slack = 0;
  // The cost per leaf, as a share of the root's loss, at which this branch
  // collapses: 0 in a leaf, and never more than the parent's.
  double penalty = 0;
  Split split;
  Stop stop = Stop::kNone;
  bool held = false;  // `monotone`, or a lack of events, moved its value

  bool is_leaf() const { return right == 0; }
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<Equation> equations = {};  // one per node, or none
  // With classes, each node's share in each. Its `value` is the mean code.
  Index classes = 0;
  std::vector<double> shares = {};

  Index size() const { return static_cast<Index>(nodes.size()); }

  const double* shares_of(Index node) const {
    return shares.data() + std::size_t{node} * classes;
  }
  double* shares_of(Index node) {
    return shares.data() + std::size_t{node} * classes;
  }

  // One past the last node of a branch.
  Index branch_end(Index node) const;

  // Sets `parent` and `right` from the nodes' depths, in preorder.
  void link();

  // What the monotone constraints of `table` leave for a node.
  Bounds bounds(Index node, const Table& table) const;

  // Calls visit(node) from the root down to the leaf that holds `row`.
  template <class Visit>
  void descend(const Table& table, Index row, Visit&& visit) const {
    for (Index at = 0;;) {
      visit(at);
      const Node& node = nodes[at];
      if (node.is_leaf()) return;
      const double x = table.columns[node.split.column].values[row];
      at = node.split.goes_left(x) ? at + 1 : node.right;
    }
  }

  // The same from its leaf up, if `leaves` has each row's, counted from 1.
  template <class Visit>
  void visit_path(const Table& table, Index row, const int* leaves,
                  Visit&& visit) const {
    if (leaves == nullptr) return descend(table, row, visit);
    for (Index at = leaves[row] - 1; at > 0; at = nodes[at].parent) visit(at);
    visit(0);
  }

  // Whether its equations add up along the path, and pass through a link.
  bool has_link() const {
    return !equations.empty() && equations[0].link != Link::kNone;
  }
  Index score_count() const {
    return equations[0].link == Link::kSoftmax ? classes : 1;
  }

  // With a link, writes the sums from the root down to `node`, within the
  // limits.
  void scores(Index node, const Table& table, Index row, double* sums) const;

  // What `node` would predict for `row` if it were a leaf. With classes, that
  // is the mean code, and `probabilities()` writes that of each class.
  double predict(Index node, const Table& table, Index row) const {
    const double value = nodes[node].value;
    if (equations.empty()) return value;
    return has_link() ? through_link(node, table, row)
                      : equations[node].evaluate(table, row, value);
  }
  void probabilities(Index node, const Table& table, Index row,
                     double* result) const;
  double through_link(Index node, const Table& table, Index row) const;
};

}  // namespace cartreg
