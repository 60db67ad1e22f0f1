// A small tree in the making, fitted to real and made rows together.
#pragma once

#include <optional>
#include <vector>

#include "core/leaf/features.h"
#include "core/search/guided/products.h"
#include "core/search/guided/teacher.h"
#include "core/search/settings.h"

namespace cartreg {

// All that is the same for every draft. A draft's cost is its squared error on
// the lesson, plus a charge for each term and each leaf.
struct Course {
  static constexpr Index kFewestRows = 3;

  Course(const Lesson& taught, const Teaching& teaching, const Settings& limits,
         Vocabulary vocabulary, Monitor& monitor);

  bool goes_left(const Split& split, Index place) const {
    return split.goes_left(lesson.columns[split.column].values[place]);
  }
  // Limits on size count real rows only.
  bool allows_child(Index real_rows, double real_weight) const {
    return real_rows >= kFewestRows &&
           settings.allows_child(real_rows, real_weight * lesson.mean_weight);
  }

  const Lesson& lesson;
  const Settings& settings;
  std::vector<Index> columns;  // that may be split
  std::vector<Input> inputs;
  InputRows rows;  // by place
  Index max_leaves;
  Index max_terms;  // in all the leaves
  double term_charge;
  double leaf_charge;
};

struct Proposal {
  Split split;
  double gain = -kInfinity;
};

struct Branch {
  bool is_leaf() const { return left == 0; }

  // Sets `coefficients` for this many of the ladder's terms.
  void solve(Index count) {
    terms = count;
    coefficients = ladder.solve(products, terms);
  }
  double predict(const double* row) const {
    double sum = coefficients[0];
    for (Index t = 0; t < terms; ++t)
      sum += coefficients[t + 1] * row[ladder.element(t)];
    return sum;
  }

  Index depth = 0;
  Index left = 0;  // children come after their parent
  Index right = 0;
  Split split;

  Places places;  // ascending, so the real rows come first
  Index real_rows = 0;
  double real_weight = 0;

  bool fitted = false;  // whether the rest is true of `places`
  Products products;
  Ladder ladder;
  Index terms = 0;
  std::vector<double> coefficients;
  std::optional<Proposal> proposal;
};

class Draft {
 public:
  // Has the splits of `rules`.
  Draft(const Course& course, const Tree& rules);

  const Course& course() const { return *course_; }
  const std::vector<Branch>& branches() const { return branches_; }
  const Branch& operator[](Index node) const { return branches_[node]; }
  // The nodes of a branch, in preorder.
  std::vector<Index> below(Index node) const;
  std::vector<Index> leaves() const;

  double cost() const { return cost_; }
  // What a term must gain for the leaves to keep within `max_terms`.
  double charge() const { return charge_; }

  // Each of these returns false, and changes nothing, if a node would be too
  // small. The first discards what was below the node, and the second keeps it.
  bool divide(Index node, const Split& split);
  bool move(Index node, const Split& split);

  void propose(Index leaf, Proposal proposal) {
    branches_[leaf].proposal = std::move(proposal);
  }

  // Fits the equations whose rows have changed, and shares out the terms.
  void refit();

  // Prunes to the tree of least cost within `max_leaves` and `max_terms`.
  void trim();

 private:
  void route(Index node);
  void hold(Branch& branch, Places places) const;
  bool is_legal(Index node) const;
  void fit_ladders();
  std::vector<Index> cheapest_leaves(double charge) const;
  Index terms_at(const std::vector<Index>& leaves, double charge) const;

  const Course* course_;
  std::vector<Branch> branches_;
  double cost_ = kInfinity;
  double charge_ = 0;
};

}  // namespace cartreg
