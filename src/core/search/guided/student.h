// The student: a tree whose terms may sit at any node, on distillation data.
#pragma once

#include <vector>

#include "core/search/guided/distillation_data.h"
#include "core/search/settings.h"
#include "core/util/function_ref.h"

namespace cartreg {

// Real rows that a node below the root needs for each term of its own.
inline constexpr Index kRowsPerTerm = 10;

// The teacher's curves are staircases, which the student should not copy. So in
// a column of many values, a step must gain this many times as much as a slope.
inline constexpr double kStepHandicap = 2.5;

// A feature at a node, scaled to a range of 1. The root has a constant, and so
// does the smaller child of each split.
struct NodeTerm : Feature {
  Index node = 0;
  bool constant = false;
  std::vector<double> coefficients = {};  // by score
};

struct Branch {
  bool is_leaf() const { return left == 0; }

  Index parent = 0;
  Index depth = 0;
  Index left = 0;  // the right child is the next branch
  Split split = {};
  Positions rows = {};  // ascending, so the real ones come first
  Index real = 0;
};

// Some terms' values in a few rows of one leaf.
struct Block {
  static constexpr Index kRows = 128;

  const std::vector<Index>& terms;  // those that apply to the leaf
  const double* values;             // `kRows` for each of them
  const Index* rows;
  Index count;
};

struct Student {
  Student(const DistillationData& rows, const Settings& limits,
          Monitor& interrupts);

  // The branches at and below `node`, in preorder. Others may be disused.
  std::vector<Index> nodes(Index node = 0) const;
  Index own_terms(Index node) const;

  void split(Index leaf, const Split& rule);
  void collapse(Index node);
  // Parts a node's rows among its descendants again.
  void route(Index node);
  Index fewest_in_leaf() const;
  // Whether all the nodes at and below this one have enough real rows.
  bool is_legal(Index node) const;
  // How many real rows must lie on each side of a term at this node.
  Index fewest_beside_term(Index node) const;
  bool supports(const NodeTerm& term) const;
  // The sign that `monotone` asks of a term's coefficient, or 0.
  int sign_of(const NodeTerm& term) const;

  // Visits all the rows before position `end`.
  void for_blocks(const std::vector<NodeTerm>& some, Index end,
                  FunctionRef<void(const Block&)> visit) const;
  // Adds what the terms at and below `node` would give to these rows.
  void add_scores(Index node, const Positions& rows,
                  std::vector<double>& sums) const;
  // Sets the scores and derivatives from the terms.
  void update();
  double loss() const;

  // The response whose least squares is a Newton step towards `targets`.
  std::vector<double> working_response(
      const std::vector<double>& targets) const;
  // For each score, the products of some terms and then some responses.
  std::vector<CrossProducts> products(
      const std::vector<NodeTerm>& some,
      const std::vector<std::vector<double>>& responses) const;

  const DistillationData& data;
  const Settings& settings;
  Monitor& monitor;
  bool fixed_splits = false;
  bool crowded = false;  // it has had to drop terms to fit the page
  std::vector<Branch> branches;
  std::vector<NodeTerm> terms;    // the root's constant is first
  std::vector<double> scores;     // by row and score
  std::vector<Pair> derivatives;  // the same

 private:
  void values_of(const NodeTerm& term, const Index* rows, std::size_t count,
                 double* values) const;
};

}  // namespace cartreg
