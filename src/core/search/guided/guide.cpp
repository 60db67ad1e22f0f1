#include "core/search/guided/guide.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "core/leaf/page.h"
#include "core/search/guided/distil.h"
#include "core/search/guided/selection.h"

namespace cartreg {
namespace {

constexpr double kRefitRidge = 0.3;

Likelihood likelihood_of(const Settings& settings, const Table& table) {
  if (table.classes > 2) return {Link::kSoftmax, 1, table.classes};
  if (table.classes > 0) return {Link::kLogit};
  const double power = 2 - settings.loss->degree();
  return {power == 0 ? Link::kIdentity : Link::kLog, power};
}

// A split names the levels of its smaller child, and sends to the larger one
// whatever its real rows do not have.
Split final_split(const Student& student, const Branch& branch) {
  Split split = branch.split;
  const std::vector<double>& x = student.data.columns[split.column].x;
  const bool left_larger = student.branches[branch.left].real >=
                           student.branches[branch.left + 1].real;
  std::vector<int> smaller;
  bool has_missing = false;
  for (Index i = 0; i < branch.real; ++i) {
    const double value = x[branch.rows[i]];
    if (std::isnan(value)) {
      has_missing = true;
    } else if (!split.levels.empty() && split.goes_left(value) != left_larger) {
      smaller.push_back(static_cast<int>(value));
    }
  }
  if (!has_missing && split.threshold != kInfinity)
    split.missing_left = left_larger;
  if (smaller.empty()) return split;
  std::sort(smaller.begin(), smaller.end());
  smaller.erase(std::unique(smaller.begin(), smaller.end()), smaller.end());
  split.levels = std::move(smaller);
  split.levels_left = !left_larger;
  return split;
}

// A node's own terms, in the user's units, by score, column and range.
Equation equation_of(const Student& student, Index node) {
  const DistillationData& data = student.data;
  Equation equation;
  equation.link = data.likelihood.link;
  if (equation.link == Link::kSoftmax)
    equation.intercepts.resize(data.scores());
  for (const NodeTerm& term : student.terms) {
    for (Index k = 0; term.node == node && k < data.scores(); ++k) {
      double slope = data.spread * term.coefficients[k];
      if (term.constant) {
        equation.intercept_of(k) = slope + (node == 0 ? data.centre : 0);
        continue;
      }
      if (!term.is_step()) slope /= term.to - term.from;
      if (std::isnormal(slope))
        equation.terms.push_back(
            {term, slope, data.columns[term.column].typical, 0, k});
    }
  }
  const auto key = [](const Equation::Term& term) {
    return std::tie(term.score, term.column, term.from, term.to, term.levels,
                    term.kind);
  };
  std::sort(equation.terms.begin(), equation.terms.end(),
            [&](const auto& a, const auto& b) { return key(a) < key(b); });
  return equation;
}

Tree tree_of(const Student& student) {
  const Settings& settings = student.settings;
  const std::vector<Index> nodes = student.nodes();
  const bool full = (nodes.size() + 1) / 2 == settings.max_leaves;
  Tree tree;
  for (const Index at : nodes) {
    const Branch& branch = student.branches[at];
    Node& node = tree.nodes.emplace_back();
    node.depth = branch.depth;
    tree.equations.push_back(equation_of(student, at));
    if (!branch.is_leaf()) {
      node.split = final_split(student, branch);
      continue;
    }
    node.stop = settings.stop_at(branch.real, branch.depth, Stop::kNone);
    if (node.stop == Stop::kNone)
      node.stop = full ? Stop::kMaxLeaves : Stop::kRefused;
  }
  tree.link();
  return tree;
}

// Gives the student the tree's splits, and returns each node's branch.
std::vector<Index> copy_splits(const Tree& tree, Student& student) {
  student.fixed_splits = true;
  std::vector<Index> branches(tree.size());
  for (Index i = 0; i < tree.size(); ++i) {
    if (tree.nodes[i].is_leaf()) continue;
    student.split(branches[i], tree.nodes[i].split);
    branches[i + 1] = student.branches[branches[i]].left;
    branches[tree.nodes[i].right] = branches[i + 1] + 1;
  }
  return branches;
}

void copy_equations(const Student& student, Tree& tree) {
  tree.equations.clear();
  for (const Index at : student.nodes())
    tree.equations.push_back(equation_of(student, at));
}

// A ridge holds the terms that few rows support. It is the variance that the
// terms leave over their mean square, so it is eased where there is little
// noise or they are large. It must still keep a term without events finite.
double eased_ridge(const Student& student) {
  Pair sums{};
  for (const Pair own : student.derivatives)
    sums += Pair{own[0] * own[0], own[1]};
  const double rows = student.data.real;
  const auto terms = static_cast<double>(student.terms.size());
  const double noise = sums[0] / sums[1] * rows / std::max(rows - terms, 1.0);
  double squares = 0;
  for (const NodeTerm& term : student.terms)
    squares += term.constant ? 0 : std::pow(term.coefficients[0], 2);
  const bool plain = student.data.likelihood.link == Link::kIdentity;
  return std::min(
      std::max(noise, plain ? 2e-6 : 4e-3) / std::max(squares / terms, 0.2),
      kRefitRidge);
}

class GuidedSearch final : public Search {
 public:
  explicit GuidedSearch(const SearchInput& input) : input_(input) {}

  Grown grow(const Workers& workers) override {
    return {grow_fold(input_.sample.rows(), workers)};
  }

  Tree grow_fold(const Rows& rows, const Workers& workers) override {
    const Settings& settings = input_.settings;
    const Sample sample = input_.sample.of(rows);
    DistillationData data(sample, likelihood_of(settings, sample.table()),
                          workers);
    const TeacherSummary teacher = label_by_teacher(data, workers);
    Tree tree =
        tree_of(distil({data, settings, workers.monitor()}, teacher, workers));
    tree.classes = sample.table().classes;
    finish_page(tree, sample, *settings.loss, workers.monitor());
    workers.monitor().advance(rows.size());
    return tree;
  }

 private:
  SearchInput input_;
};

}  // namespace

SearchFactory guided_search() {
  return [](const SearchInput& input, const Workers& /*workers*/) {
    return std::make_unique<GuidedSearch>(input);
  };
}

void refit_terms(Tree& tree, const Sample& sample, const Settings& settings,
                 const Workers& workers) {
  DistillationData data(sample, likelihood_of(settings, sample.table()),
                        workers);
  Student student(data, settings, workers.monitor());
  const std::vector<Index> branch_of = copy_splits(tree, student);
  for (Index i = 0; i < tree.size(); ++i) {
    const Index at = branch_of[i];
    for (const Equation::Term& term : tree.equations[i].terms) {
      if (!term.is_step()) data.columns[term.column].typical = term.fill;
      const auto same = [&](const NodeTerm& other) {
        return !other.constant && other.node == at && other == term;
      };
      if (std::none_of(student.terms.begin(), student.terms.end(), same))
        student.terms.push_back(
            {term, at, false, std::vector<double>(data.scores())});
    }
  }
  fit_coefficients(student, kRefitRidge, 50);
  for (int pass = 0; pass < 3 && sample.table().classes == 0; ++pass)
    fit_coefficients(student, eased_ridge(student), 50);
  copy_equations(student, tree);
}

void choose_terms(Tree& tree, const Sample& sample, const Settings& settings,
                  const Workers& workers) {
  DistillationData data(sample, likelihood_of(settings, sample.table()),
                        workers);
  const TeacherSummary teacher = label_by_teacher(data, workers);
  Student start(data, settings, workers.monitor());
  copy_splits(tree, start);
  copy_equations(distil(start, teacher, workers), tree);
}

}  // namespace cartreg
