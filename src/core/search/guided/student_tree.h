// The student: a small tree that is fitted to real and synthetic rows together.
#pragma once

#include <optional>
#include <vector>

#include "core/search/guided/teacher.h"
#include "core/search/settings.h"

namespace cartreg {

// All that is the same for every candidate tree. A tree's cost is its squared
// error on the data, plus a penalty for each term and each leaf.
struct StudentSettings {
  static constexpr Index kFewestRows = 3;

  StudentSettings(const DistillationData& labelled,
                  const TeacherSummary& teacher, const Settings& limits,
                  Monitor& monitor);

  bool goes_left(const Split& split, Index position) const {
    return split.goes_left(data.columns[split.column].values[position]);
  }
  // Limits on size count real rows only.
  bool allows_child(Index real_rows, double real_weight) const {
    return real_rows >= kFewestRows &&
           settings.allows_child(real_rows, real_weight * data.mean_weight);
  }

  const DistillationData& data;
  const Settings& settings;
  std::vector<Index> columns;  // that may be split
  std::vector<Input> inputs;
  InputRows rows;  // by position
  Index max_leaves;
  Index max_terms;  // in all the leaves
  double term_penalty;
  double leaf_penalty;
};

struct ScoredSplit {
  Split split;
  double gain = -kInfinity;
};

struct StudentNode {
  bool is_leaf() const { return left == 0; }

  // Sets `coefficients` for this many of the selected terms.
  void solve(Index count) {
    terms = count;
    coefficients = selection.solve(products, terms);
  }
  double predict(const double* row) const {
    double sum = coefficients[0];
    for (Index t = 0; t < terms; ++t)
      sum += coefficients[t + 1] * row[selection.column(t)];
    return sum;
  }

  Index depth = 0;
  Index left = 0;  // children come after their parent
  Index right = 0;
  Split split;

  Positions positions;  // ascending, so the real rows come first
  Index real_rows = 0;
  double real_weight = 0;

  bool fitted = false;  // whether the rest is true of `positions`
  CrossProducts products;
  ForwardSelection selection;
  Index terms = 0;
  std::vector<double> coefficients;
  std::optional<ScoredSplit> candidate;  // its best split, once that is known
};

class StudentTree {
 public:
  // Has the splits of `rules`.
  StudentTree(const StudentSettings& setup, const Tree& rules);

  const StudentSettings& setup() const { return *setup_; }
  const std::vector<StudentNode>& nodes() const { return nodes_; }
  const StudentNode& operator[](Index node) const { return nodes_[node]; }
  // The nodes of a branch, in preorder.
  std::vector<Index> below(Index node) const;
  std::vector<Index> leaves() const;

  double cost() const { return cost_; }
  // What a term must gain for the leaves to keep within `max_terms`.
  double penalty() const { return penalty_; }

  // Each of these returns false, and changes nothing, if a node would be too
  // small. The first discards what was below the node, and the second keeps it.
  bool divide(Index node, const Split& split);
  bool move(Index node, const Split& split);

  void propose(Index leaf, ScoredSplit candidate) {
    nodes_[leaf].candidate = std::move(candidate);
  }

  // Fits the equations whose rows have changed, and shares out the terms.
  void refit();

  // Prunes to the tree of least cost within `max_leaves` and `max_terms`.
  void prune();

  // By node, in working units. The terms have no gains yet.
  std::vector<Equation> equations() const;

 private:
  void route(Index node);
  void assign_rows(StudentNode& branch, Positions positions) const;
  bool is_legal(Index node) const;
  void select_terms();
  std::vector<Index> cheapest_leaves(double penalty) const;
  Index terms_at(const std::vector<Index>& leaves, double penalty) const;

  const StudentSettings* setup_;
  std::vector<StudentNode> nodes_;
  double cost_ = kInfinity;
  double penalty_ = 0;
};

}  // namespace cartreg
