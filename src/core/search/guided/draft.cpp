#include "core/search/guided/draft.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

namespace cartreg {
namespace {

constexpr Index kMostColumns = 16;
constexpr Index kMostInLeaf = 24;
constexpr Index kPageLeaves = 16;
constexpr Index kPageTerms = 100;
constexpr Index kScreenedRows = 4000;
constexpr double kTermsPerLeaf = 3;  // that a leaf is charged as

// Some of the rows, evenly spaced.
Places thinned(Index size, Index most) {
  Places places = first(std::min(size, most));
  for (Index& place : places)
    place = std::uint64_t{place} * size / places.size();
  return places;
}

// The inputs that help most, and then those of the most relevant `columns`.
std::vector<Input> choose_inputs(const Lesson& lesson,
                                 const std::vector<Index>& columns,
                                 Vocabulary vocabulary, Monitor& monitor) {
  std::vector<Input> all;
  std::copy_if(lesson.inputs.begin(), lesson.inputs.end(),
               std::back_inserter(all), [&](const Input& input) {
                 return vocabulary == Vocabulary::kEverything ||
                        lesson.columns[input.column].regressor;
               });
  if (all.size() <= kMostInputs) return all;
  std::vector<Input> chosen = screen(
      lesson, all, thinned(lesson.size(), kScreenedRows), kMostInLeaf, monitor);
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

// The least charge from `least` up at which something `fits`, to a percent.
template <class Fits>
double least_charge(double least, const Fits& fits) {
  if (fits(least)) return least;
  double enough = 4 * least;
  for (; !fits(enough); enough *= 4) least = enough;
  while (enough > 1.01 * least) {
    const double middle = std::sqrt(least * enough);
    (fits(middle) ? enough : least) = middle;
  }
  return enough;
}

}  // namespace

Course::Course(const Lesson& taught, const Teaching& teaching,
               const Settings& limits, Vocabulary vocabulary, Monitor& monitor)
    : lesson(taught), settings(limits), columns(first(taught.width())) {
  std::stable_sort(columns.begin(), columns.end(), [&](Index a, Index b) {
    return teaching.relevance[a] > teaching.relevance[b];
  });
  columns.resize(std::min(lesson.width(), kMostColumns));
  inputs = choose_inputs(lesson, columns, vocabulary, monitor);
  std::sort(columns.begin(), columns.end());
  rows = InputRows(lesson, inputs, first(lesson.size()));

  max_leaves = std::min({settings.max_leaves, lesson.real,
                         Index{1} << std::min<Index>(settings.max_depth, 30)});
  max_terms = static_cast<Index>(
      std::min<std::uint64_t>(std::uint64_t{std::max(max_leaves, kPageLeaves)} *
                                  kPageTerms / kPageLeaves,
                              kUnlimited));
  double weight = 0;
  for (const double w : lesson.w) weight += w;
  // A gain that is small beside the teacher's own error is not to be trusted.
  term_charge =
      weight * std::max(teaching.error * (0.1 / lesson.real + 1e-4), 1e-12);
  leaf_charge = kTermsPerLeaf * term_charge;
}

Draft::Draft(const Course& course, const Tree& rules)
    : course_(&course), branches_(rules.size()) {
  for (Index i = 0; i < rules.size(); ++i) {
    const Node& node = rules.nodes[i];
    branches_[i].depth = node.depth;
    if (node.is_leaf()) continue;
    branches_[i].left = i + 1;
    branches_[i].right = node.right;
    branches_[i].split = node.split;
  }
  hold(branches_[0], first(course.lesson.size()));
  route(0);
  refit();
}

std::vector<Index> Draft::below(Index node) const {
  std::vector<Index> nodes;
  for (std::vector<Index> due{node}; !due.empty();) {
    const Branch& branch = branches_[nodes.emplace_back(due.back())];
    due.pop_back();
    if (!branch.is_leaf()) due.insert(due.end(), {branch.right, branch.left});
  }
  return nodes;
}

std::vector<Index> Draft::leaves() const {
  std::vector<Index> nodes = below(0);
  const auto splits = [&](Index i) { return !branches_[i].is_leaf(); };
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(), splits), nodes.end());
  return nodes;
}

void Draft::hold(Branch& branch, Places places) const {
  if (places == branch.places) return;
  branch.places = std::move(places);
  branch.fitted = false;
  branch.proposal.reset();
  branch.real_rows = 0;
  branch.real_weight = 0;
  for (const Index place : branch.places) {
    if (place >= course_->lesson.real) break;
    ++branch.real_rows;
    branch.real_weight += course_->lesson.w[place];
  }
}

void Draft::route(Index node) {
  for (const Index i : below(node)) {
    const Branch& branch = branches_[i];
    if (branch.is_leaf()) continue;
    std::array<Places, 2> sides{branch.places, branch.places};
    std::array<std::size_t, 2> counts{};
    for (const Index place : branch.places) {
      const auto left =
          static_cast<std::size_t>(course_->goes_left(branch.split, place));
      sides[left][counts[left]++] = place;
    }
    hold(branches_[branch.left],
         {sides[1].begin(), sides[1].begin() + counts[1]});
    hold(branches_[branch.right],
         {sides[0].begin(), sides[0].begin() + counts[0]});
  }
}

bool Draft::is_legal(Index node) const {
  const std::vector<Index> nodes = below(node);
  return std::all_of(nodes.begin(), nodes.end(), [&](Index i) {
    const Branch& branch = branches_[i];
    return branch.is_leaf()
               ? course_->allows_child(branch.real_rows, branch.real_weight)
               : course_->settings.may_split(branch.real_rows, branch.depth);
  });
}

bool Draft::divide(Index node, const Split& split) {
  const auto left = static_cast<Index>(branches_.size());
  branches_.resize(left + 2);
  Branch& branch = branches_[node];
  branches_[left].depth = branches_[left + 1].depth = branch.depth + 1;
  const Index old_left = std::exchange(branch.left, left);
  const Index old_right = std::exchange(branch.right, left + 1);
  Split old_split = std::exchange(branch.split, split);
  route(node);
  if (is_legal(node)) {
    fit_ladders();
    return true;
  }
  branch.left = old_left;
  branch.right = old_right;
  branch.split = std::move(old_split);
  branches_.resize(left);
  return false;
}

bool Draft::move(Index node, const Split& split) {
  Split old = std::exchange(branches_[node].split, split);
  route(node);
  if (is_legal(node)) return true;
  branches_[node].split = std::move(old);
  route(node);
  return false;
}

void Draft::fit_ladders() {
  const std::vector<Index> nodes = below(0);
  for (auto i = nodes.rbegin(); i != nodes.rend(); ++i) {
    Branch& branch = branches_[*i];
    if (std::exchange(branch.fitted, true)) continue;
    if (branch.is_leaf()) {
      branch.products = Products(course_->rows.length());
      for (const Index place : branch.places)
        branch.products.add(course_->rows[place], course_->lesson.w[place]);
    } else {
      branch.products = branches_[branch.left].products;
      branch.products.add(branches_[branch.right].products);
    }
    branch.ladder =
        Ladder(branch.products, course_->term_charge / 16, kMostInLeaf);
    branch.solve(branch.ladder.best(std::max(charge_, course_->term_charge)));
  }
}

Index Draft::terms_at(const std::vector<Index>& leaves, double charge) const {
  Index terms = 0;
  for (const Index i : leaves) terms += branches_[i].ladder.best(charge);
  return terms;
}

void Draft::refit() {
  fit_ladders();
  const std::vector<Index> ends = leaves();
  charge_ = least_charge(course_->term_charge, [&](double charge) {
    return terms_at(ends, charge) <= course_->max_terms;
  });
  for (const Index i : ends)
    branches_[i].terms = branches_[i].ladder.best(charge_);
  // Terms can gain only together, so that the charge leaves some unspent.
  for (Index spent = terms_at(ends, charge_); spent < course_->max_terms;
       ++spent) {
    Branch* best = nullptr;
    double most = course_->term_charge;
    for (const Index i : ends) {
      Branch& leaf = branches_[i];
      if (leaf.terms == leaf.ladder.size()) continue;
      const double gain =
          leaf.ladder.loss(leaf.terms) - leaf.ladder.loss(leaf.terms + 1);
      if (gain <= most) continue;
      most = gain;
      best = &leaf;
    }
    if (best == nullptr) break;
    ++best->terms;
  }
  cost_ = 0;
  for (const Index i : ends) {
    Branch& leaf = branches_[i];
    leaf.solve(leaf.terms);
    cost_ += leaf.ladder.loss(leaf.terms) + course_->term_charge * leaf.terms +
             course_->leaf_charge;
  }
}

// For each node and count of leaves, the least cost and the left child's share.
std::vector<Index> Draft::cheapest_leaves(double charge) const {
  using Option = std::pair<double, Index>;
  std::vector<std::vector<Option>> options(branches_.size());
  const std::vector<Index> nodes = below(0);
  for (auto i = nodes.rbegin(); i != nodes.rend(); ++i) {
    const Branch& branch = branches_[*i];
    std::vector<Option>& own = options[*i];
    own = {{kInfinity, 0},
           {branch.ladder.cost(charge) + course_->leaf_charge, 0}};
    if (branch.is_leaf()) continue;
    const std::vector<Option>& left = options[branch.left];
    const std::vector<Option>& right = options[branch.right];
    own.resize(std::min<std::size_t>(left.size() + right.size() - 1,
                                     course_->max_leaves + 1),
               {kInfinity, 0});
    for (Index a = 1; a < left.size(); ++a) {
      for (Index b = 1; b < right.size() && a + b < own.size(); ++b)
        own[a + b] = std::min(own[a + b], {left[a].first + right[b].first, a});
    }
  }
  std::vector<Index> counts(branches_.size());
  counts[0] = std::min_element(options[0].begin(), options[0].end()) -
              options[0].begin();
  std::vector<Index> ends;
  for (const Index i : nodes) {
    if (counts[i] == 1) ends.push_back(i);
    if (counts[i] <= 1) continue;
    counts[branches_[i].left] = options[i][counts[i]].second;
    counts[branches_[i].right] = counts[i] - counts[branches_[i].left];
  }
  return ends;
}

void Draft::trim() {
  const double charge = least_charge(course_->term_charge, [&](double tried) {
    return terms_at(cheapest_leaves(tried), tried) <= course_->max_terms;
  });
  for (const Index i : cheapest_leaves(charge)) {
    branches_[i].left = branches_[i].right = 0;
    branches_[i].split = {};
  }
  const std::vector<Index> kept = below(0);
  std::vector<Index> place(branches_.size());
  for (Index k = 0; k < kept.size(); ++k) place[kept[k]] = k;
  std::vector<Branch> branches;
  for (const Index i : kept) {
    Branch& branch = branches.emplace_back(std::move(branches_[i]));
    branch.left = place[branch.left];
    branch.right = place[branch.right];
  }
  branches_ = std::move(branches);
  refit();
}

}  // namespace cartreg
