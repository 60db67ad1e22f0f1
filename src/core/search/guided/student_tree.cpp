#include "core/search/guided/student_tree.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/leaf/equations.h"

namespace cartreg {
namespace {

constexpr Index kMostColumns = 16;
constexpr Index kMostInputs = ForwardSelection::kMostTerms;
constexpr Index kMostInLeaf = 24;
constexpr Index kPageLeaves = 16;
constexpr Index kPageTerms = 100;
constexpr Index kRowsToScreen = 4000;
constexpr double kTermsPerLeaf = 3;  // that a leaf costs

// Some of the rows, evenly spaced.
Positions thinned(Index size, Index most) {
  Positions positions = sequence(std::min(size, most));
  for (Index& position : positions)
    position = std::uint64_t{position} * size / positions.size();
  return positions;
}

// The inputs that help most, and then those of the most relevant `columns`.
std::vector<Input> choose_inputs(const DistillationData& data,
                                 const std::vector<Index>& columns,
                                 Monitor& monitor) {
  std::vector<Input> all;
  std::copy_if(
      data.inputs.begin(), data.inputs.end(), std::back_inserter(all),
      [&](const Input& input) { return data.columns[input.column].regressor; });
  if (all.size() <= kMostInputs) return all;
  std::vector<Input> chosen = screen(
      data, all, thinned(data.size(), kRowsToScreen), kMostInLeaf, monitor);
  for (const Index column : columns) {
    for (const Input& input : all) {
      const auto same = [&](const Input& other) {
        return other.column == column && other.step == input.step;
      };
      if (input.column == column && chosen.size() < kMostInputs &&
          std::none_of(chosen.begin(), chosen.end(), same))
        chosen.push_back(input);
    }
  }
  return chosen;
}

// The least penalty from `least` up at which something `fits`, to a percent.
template <class Fits>
double least_penalty(double least, const Fits& fits) {
  if (fits(least)) return least;
  double enough = 4 * least;
  for (; !fits(enough); enough *= 4) least = enough;
  while (enough > 1.01 * least) {
    const double middle = std::sqrt(least * enough);
    (fits(middle) ? enough : least) = middle;
  }
  return enough;
}

Equation equation_of(const StudentSettings& setup, const StudentNode& branch) {
  const DistillationData& data = setup.data;
  Bounds range{kInfinity, -kInfinity};
  for (const Index position : branch.positions) {
    const double y = data.centre + data.spread * data.y[position];
    range = {std::min(range.lower, y), std::max(range.upper, y)};
  }
  const Bounds limits = equation_limits(range, data.possible);
  const double value = data.centre + data.spread * branch.coefficients[0];
  Equation equation{
      value / data.unit, {}, limits.lower, limits.upper, data.unit};
  for (Index t = 0; t < branch.terms; ++t) {
    const Input& input = setup.inputs[branch.selection.column(t) - 1];
    const Feature feature{input.column,
                          data.columns[input.column].codes_in(input.step)};
    add_term(equation, {feature, input.centre, input.unit},
             data.spread * branch.coefficients[t + 1], input.centre);
  }
  return equation;
}

}  // namespace

StudentSettings::StudentSettings(const DistillationData& labelled,
                                 const TeacherSummary& teacher,
                                 const Settings& limits, Monitor& monitor)
    : data(labelled),
      settings(limits),
      columns(largest(teacher.relevance, kMostColumns)),
      inputs(choose_inputs(data, columns, monitor)) {
  std::sort(columns.begin(), columns.end());
  rows = InputRows(data, inputs, sequence(data.size()));

  max_leaves = std::min({settings.max_leaves, data.real,
                         Index{1} << std::min<Index>(settings.max_depth, 30)});
  max_terms = static_cast<Index>(
      std::min<std::uint64_t>(std::uint64_t{std::max(max_leaves, kPageLeaves)} *
                                  kPageTerms / kPageLeaves,
                              kUnlimited));
  double weight = 0;
  for (const double w : data.w) weight += w;
  // A gain that is small beside the teacher's own error is not to be trusted.
  term_penalty =
      weight * std::max(teacher.error * (0.1 / data.real + 1e-4), 1e-12);
  leaf_penalty = kTermsPerLeaf * term_penalty;
}

StudentTree::StudentTree(const StudentSettings& setup, const Tree& rules)
    : setup_(&setup), nodes_(rules.size()) {
  for (Index i = 0; i < rules.size(); ++i) {
    const Node& node = rules.nodes[i];
    nodes_[i].depth = node.depth;
    if (node.is_leaf()) continue;
    nodes_[i].left = i + 1;
    nodes_[i].right = node.right;
    nodes_[i].split = node.split;
  }
  assign_rows(nodes_[0], sequence(setup.data.size()));
  route(0);
  refit();
}

std::vector<Index> StudentTree::below(Index node) const {
  std::vector<Index> nodes;
  for (std::vector<Index> due{node}; !due.empty();) {
    const StudentNode& branch = nodes_[nodes.emplace_back(due.back())];
    due.pop_back();
    if (!branch.is_leaf()) due.insert(due.end(), {branch.right, branch.left});
  }
  return nodes;
}

std::vector<Index> StudentTree::leaves() const {
  std::vector<Index> nodes = below(0);
  const auto splits = [&](Index i) { return !nodes_[i].is_leaf(); };
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(), splits), nodes.end());
  return nodes;
}

void StudentTree::assign_rows(StudentNode& branch, Positions positions) const {
  if (positions == branch.positions) return;
  branch.positions = std::move(positions);
  branch.fitted = false;
  branch.candidate.reset();
  branch.real_rows = 0;
  branch.real_weight = 0;
  for (const Index position : branch.positions) {
    if (position >= setup_->data.real) break;
    ++branch.real_rows;
    branch.real_weight += setup_->data.w[position];
  }
}

void StudentTree::route(Index node) {
  for (const Index i : below(node)) {
    const StudentNode& branch = nodes_[i];
    if (branch.is_leaf()) continue;
    std::array<Positions, 2> sides{branch.positions, branch.positions};
    std::array<std::size_t, 2> counts{};
    for (const Index position : branch.positions) {
      const auto left =
          static_cast<std::size_t>(setup_->goes_left(branch.split, position));
      sides[left][counts[left]++] = position;
    }
    assign_rows(nodes_[branch.left],
                {sides[1].begin(), sides[1].begin() + counts[1]});
    assign_rows(nodes_[branch.right],
                {sides[0].begin(), sides[0].begin() + counts[0]});
  }
}

bool StudentTree::is_legal(Index node) const {
  const std::vector<Index> nodes = below(node);
  return std::all_of(nodes.begin(), nodes.end(), [&](Index i) {
    const StudentNode& branch = nodes_[i];
    return branch.is_leaf()
               ? setup_->allows_child(branch.real_rows, branch.real_weight)
               : setup_->settings.may_split(branch.real_rows, branch.depth);
  });
}

bool StudentTree::divide(Index node, const Split& split) {
  const auto left = static_cast<Index>(nodes_.size());
  nodes_.resize(left + 2);
  StudentNode& branch = nodes_[node];
  nodes_[left].depth = nodes_[left + 1].depth = branch.depth + 1;
  const Index old_left = std::exchange(branch.left, left);
  const Index old_right = std::exchange(branch.right, left + 1);
  Split old_split = std::exchange(branch.split, split);
  route(node);
  if (is_legal(node)) {
    select_terms();
    return true;
  }
  branch.left = old_left;
  branch.right = old_right;
  branch.split = std::move(old_split);
  nodes_.resize(left);
  return false;
}

bool StudentTree::move(Index node, const Split& split) {
  Split old = std::exchange(nodes_[node].split, split);
  route(node);
  if (is_legal(node)) return true;
  nodes_[node].split = std::move(old);
  route(node);
  return false;
}

void StudentTree::select_terms() {
  const std::vector<Index> nodes = below(0);
  for (auto i = nodes.rbegin(); i != nodes.rend(); ++i) {
    StudentNode& branch = nodes_[*i];
    if (std::exchange(branch.fitted, true)) continue;
    if (branch.is_leaf()) {
      branch.products = CrossProducts(setup_->rows.length());
      for (const Index position : branch.positions)
        branch.products.add(setup_->rows[position], setup_->data.w[position]);
    } else {
      branch.products = nodes_[branch.left].products;
      branch.products.add(nodes_[branch.right].products);
    }
    branch.selection = ForwardSelection(
        branch.products, {kMostInLeaf, setup_->term_penalty / 16});
    branch.solve(
        branch.selection.best_size(std::max(penalty_, setup_->term_penalty)));
  }
}

Index StudentTree::terms_at(const std::vector<Index>& leaves,
                            double penalty) const {
  Index terms = 0;
  for (const Index i : leaves) terms += nodes_[i].selection.best_size(penalty);
  return terms;
}

void StudentTree::refit() {
  select_terms();
  const std::vector<Index> ends = leaves();
  penalty_ = least_penalty(setup_->term_penalty, [&](double penalty) {
    return terms_at(ends, penalty) <= setup_->max_terms;
  });
  for (const Index i : ends)
    nodes_[i].terms = nodes_[i].selection.best_size(penalty_);
  // Terms can gain only together, so that the penalty leaves some unspent.
  for (Index spent = terms_at(ends, penalty_); spent < setup_->max_terms;
       ++spent) {
    StudentNode* best = nullptr;
    double most = setup_->term_penalty;
    for (const Index i : ends) {
      StudentNode& leaf = nodes_[i];
      if (leaf.terms == leaf.selection.size()) continue;
      const double gain = leaf.selection.gain(leaf.terms);
      if (!clearly_above(gain, most)) continue;
      most = gain;
      best = &leaf;
    }
    if (best == nullptr) break;
    ++best->terms;
  }
  cost_ = 0;
  for (const Index i : ends) {
    StudentNode& leaf = nodes_[i];
    leaf.solve(leaf.terms);
    cost_ += leaf.selection.loss(leaf.terms) +
             setup_->term_penalty * leaf.terms + setup_->leaf_penalty;
  }
}

// For each node and count of leaves, the least cost and the left child's share.
std::vector<Index> StudentTree::cheapest_leaves(double penalty) const {
  using Option = std::pair<double, Index>;
  std::vector<std::vector<Option>> options(nodes_.size());
  const std::vector<Index> nodes = below(0);
  for (auto i = nodes.rbegin(); i != nodes.rend(); ++i) {
    const StudentNode& branch = nodes_[*i];
    std::vector<Option>& own = options[*i];
    own = {{kInfinity, 0},
           {branch.selection.cost(penalty) + setup_->leaf_penalty, 0}};
    if (branch.is_leaf()) continue;
    const std::vector<Option>& left = options[branch.left];
    const std::vector<Option>& right = options[branch.right];
    own.resize(std::min<std::size_t>(left.size() + right.size() - 1,
                                     setup_->max_leaves + 1),
               {kInfinity, 0});
    for (Index a = 1; a < left.size(); ++a) {
      for (Index b = 1; b < right.size() && a + b < own.size(); ++b) {
        const double cost = left[a].first + right[b].first;
        if (clearly_above(own[a + b].first, cost)) own[a + b] = {cost, a};
      }
    }
  }
  std::vector<Index> counts(nodes_.size());
  counts[0] = std::min_element(options[0].begin(), options[0].end()) -
              options[0].begin();
  std::vector<Index> ends;
  for (const Index i : nodes) {
    if (counts[i] == 1) ends.push_back(i);
    if (counts[i] <= 1) continue;
    counts[nodes_[i].left] = options[i][counts[i]].second;
    counts[nodes_[i].right] = counts[i] - counts[nodes_[i].left];
  }
  return ends;
}

void StudentTree::prune() {
  const double penalty = least_penalty(setup_->term_penalty, [&](double tried) {
    return terms_at(cheapest_leaves(tried), tried) <= setup_->max_terms;
  });
  for (const Index i : cheapest_leaves(penalty)) {
    nodes_[i].left = nodes_[i].right = 0;
    nodes_[i].split = {};
  }
  const std::vector<Index> kept = below(0);
  std::vector<Index> renumbered(nodes_.size());
  for (Index k = 0; k < kept.size(); ++k) renumbered[kept[k]] = k;
  std::vector<StudentNode> branches;
  for (const Index i : kept) {
    StudentNode& branch = branches.emplace_back(std::move(nodes_[i]));
    branch.left = renumbered[branch.left];
    branch.right = renumbered[branch.right];
  }
  nodes_ = std::move(branches);
  refit();
}

std::vector<Equation> StudentTree::equations() const {
  std::vector<Equation> equations(nodes_.size());
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    StudentNode branch = nodes_[i];
    if (!branch.is_leaf()) {
      // Pruning never adds terms.
      const std::size_t in_children = equations[branch.left].terms.size() +
                                      equations[branch.right].terms.size();
      branch.solve(std::min<std::size_t>(branch.selection.best_size(penalty_),
                                         in_children));
    }
    equations[i] = equation_of(*setup_, branch);
  }
  return equations;
}

}  // namespace cartreg
