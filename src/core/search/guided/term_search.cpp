// One pass over the rows sums a column's bins in each node. Those sums give the
// gain of any term there, beside the node's constant and its other terms in the
// same column. That is only a screen: selection.h judges the best exactly.
#include "core/search/guided/term_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace cartreg {
namespace {

constexpr Index kNewTerms = 20;
constexpr Index kReplacements = 14;
// What each knot inside the range costs, in penalties, and each level of a set
// but the first, in prices.
constexpr double kKnotCost = 0.3;
constexpr double kLevelCost = 0.1;
constexpr double kCrowdedLevelCost = 0.35;

// Sums of the derivatives times 1, z and (of the curvature) z squared.
struct BinSums {
  void operator+=(const BinSums& other) {
    plain += other.plain;
    linear += other.linear;
    squares += other.squares;
    real += other.real;
  }

  Pair plain{};
  Pair linear{};
  double squares = 0;
  Index real = 0;
};
using ColumnSums = std::array<BinSums, kBins>;

struct Proposal {
  double gain = 0;
  NodeTerm term = {{0, {}}};
};

// Each term of a number is the difference of two of its atoms. Atom k is the
// hinge max(z - knot k, 0), and atom `kBins + k` is 1 from bin k upwards. The
// hinge at the last knot is 0.
class NumberSearch {
 public:
  NumberSearch(const BinnedColumn& column, Index j, ColumnSums sums,
               Index support)
      : column_(column), j_(j), size_(column.size), above_(sums) {
    // A missing value adds nothing, like the typical one.
    above_[column.bin_of(column.typical)] += {sums[kMissingBin].plain};
    above_[size_] = {};
    for (Index k = size_; k-- > 0;) above_[k] += above_[k + 1];
    for (Index k = 0; k <= size_; ++k) {
      knots_[k] = column.scaled(column.knots[k]);
      if (above_[k].real == above_[0].real) first_ = k;
      if (above_[k].real > 0) last_ = k + 1;
      if (above_[k].real >= support) highest_from_ = k;
      if (above_[0].real - above_[k].real < support) lowest_to_ = k + 1;
    }
  }

  // The best term beside `others`, once `dropped` is taken from the scores.
  Proposal best(const std::vector<const NodeTerm*>& others,
                const NodeTerm* dropped, Index score, double penalty) {
    if (lowest_to_ > last_) return {};
    basis_.clear();
    for_atoms([&](Index a) {
      const BinSums& sums = above_[a % kBins];
      residual_[a] = a >= kBins ? sums.plain[0]
                                : sums.linear[0] - knots_[a] * sums.plain[0];
    });
    if (dropped != nullptr) {
      const Shape shape = shape_of(*dropped);
      double slope = dropped->coefficients[score];
      if (!dropped->is_step()) {
        slope /= (dropped->to - dropped->from) * column_.unit;
      } else if (dropped->to < kInfinity) {
        slope = -slope;
      }
      for_atoms([&](Index a) { residual_[a] += slope * product(a, shape); });
    }
    sweep({kBins, size_});
    for (const NodeTerm* term : others) {
      if (term != dropped) sweep(shape_of(*term));
    }
    const double present =
        dropped != nullptr ? gain(shape_of(*dropped), penalty) : 0;
    const auto [most, shape] = search(penalty);
    if (most == 0) return {};
    return {most - present, {feature_of(shape)}};
  }

 private:
  using Shape = std::pair<Index, Index>;
  using ByAtom = std::array<double, std::size_t{2} * kBins>;

  template <class Visit>
  void for_atoms(Visit&& visit) const {
    for (Index k = 0; k <= size_; ++k) {
      visit(k);
      visit(kBins + k);
    }
  }

  double product(Index a, Index b) const {
    if (a > b) std::swap(a, b);
    const BinSums& sums = above_[std::max(a % kBins, b % kBins)];
    if (a >= kBins) return sums.plain[1];
    const double hinge = sums.linear[1] - knots_[a] * sums.plain[1];
    if (b >= kBins) return hinge;
    return sums.squares - knots_[a] * sums.linear[1] - knots_[b] * hinge;
  }
  double product(Index a, Shape shape) const {
    return product(a, shape.first) - product(a, shape.second);
  }

  // A shape's sum of squares beside the basis, or 0 if little is left of it.
  double squares(Shape shape) const {
    const auto [a, b] = shape;
    const double whole = product(a, a);
    double rest = whole - 2 * product(a, b) + product(b, b);
    for (const ByAtom& one : basis_)
      rest -= (one[a] - one[b]) * (one[a] - one[b]);
    return rest > 1e-7 * whole + 1e-12 ? rest : 0;
  }

  void sweep(Shape shape) {
    const double length = std::sqrt(squares(shape));
    if (length == 0) return;
    const double explained =
        (residual_[shape.first] - residual_[shape.second]) / length;
    ByAtom next;
    for_atoms([&](Index a) {
      double sum = product(a, shape);
      for (const ByAtom& one : basis_)
        sum -= one[a] * (one[shape.first] - one[shape.second]);
      next[a] = sum / length;
      residual_[a] -= next[a] * explained;
    });
    basis_.push_back(next);
  }

  double gain(Shape shape, double penalty) const {
    const auto [a, b] = shape;
    const double sum = residual_[a] - residual_[b];
    const double rest = squares(shape);
    if (rest == 0 || sum * column_.direction < 0) return 0;
    const int knots =
        a >= kBins ? 1 : (a > first_ ? 1 : 0) + (b < last_ ? 1 : 0);
    const bool stair = a >= kBins && column_.few.empty();
    return sum * sum / rest / (stair ? kStepHandicap : 1) -
           knots * kKnotCost * penalty;
  }

  // Tries every step and every slope that reaches an end of the node's range,
  // and then moves each end of the best slope in turn.
  std::pair<double, Shape> search(double penalty) const {
    std::pair<double, Shape> best{0, {first_, last_}};
    const auto offer = [&](Shape shape) {
      const double found = gain(shape, penalty);
      if (clearly_above(found, best.first)) best = {found, shape};
    };
    const auto move_from = [&](Index to) {
      for (Index a = first_; a < to && a <= highest_from_; ++a) offer({a, to});
    };
    const auto move_to = [&](Index from) {
      for (Index b = last_; b > from && b >= lowest_to_; --b) offer({from, b});
    };
    const bool slopes = column_.unit > 0 && (column_.few.size() != 2);
    if (slopes) {
      move_from(last_);
      move_to(first_);
      for (int turn = 0; turn < 3 && best.first > penalty / 4; ++turn) {
        const Shape before = best.second;
        if (before.first > first_) move_to(before.first);
        if (best.second.second < last_) move_from(best.second.second);
        if (best.second == before) break;
      }
    }
    for (Index k = lowest_to_; k <= highest_from_; ++k)
      offer({kBins + k, size_});
    return best;
  }

  double knot(Index k) const {
    return std::clamp(column_.knots[k], column_.knots[0], column_.knots[size_]);
  }

  Feature feature_of(Shape shape) const {
    if (shape.first < kBins)
      return {
          j_, {}, Feature::Kind::kValue, knot(shape.first), knot(shape.second)};
    Feature step{j_, {}, Feature::Kind::kRange};
    const double cut = column_.knots[shape.first - kBins];
    (column_.typical <= cut ? step.from : step.to) = cut;
    return step;
  }

  Shape shape_of(const Feature& feature) const {
    const auto place = [&](double x) { return column_.bin_of(x) + 1; };
    if (feature.is_step())
      return {kBins + place(feature.to < kInfinity ? feature.to : feature.from),
              size_};
    return {feature.from == knot(0) ? 0 : place(feature.from),
            place(feature.to)};
  }

  const BinnedColumn& column_;
  Index j_;
  Index size_;
  ColumnSums above_;  // of the bins from each upwards
  std::array<double, kBins> knots_{};
  // The knots around the real rows, and those with enough rows beyond them.
  Index first_ = 0;
  Index last_ = 0;
  Index highest_from_ = 0;
  Index lowest_to_ = 0;
  ByAtom residual_{};
  std::vector<ByAtom> basis_;
};

BinSums total_of(const ColumnSums& sums) {
  BinSums all;
  for (const BinSums& bin : sums) all += bin;
  return all;
}

double gain_of_step(const BinSums& part, const BinSums& all, Index support) {
  if (std::min(part.real, all.real - part.real) < support) return 0;
  return step_gain(part.plain, 1e-9) + step_gain(all.plain - part.plain, 1e-9) -
         step_gain(all.plain, 1e-9);
}

// The best single level, or set from either end of the levels' ranking. The
// commonest level is the typical one, so a set that has it is turned about.
Proposal best_levels(const BinnedColumn& column, Index j, ColumnSums sums,
                     Index support, const NodeTerm* dropped, Index score,
                     double level_cost) {
  BinSet old = 0;
  if (dropped != nullptr) {
    for (const int code : dropped->levels) old |= only(column.code_bins[code]);
  }
  std::vector<Index> bins;
  std::vector<double> means(kBins);
  for (Index bin = 0; bin < std::min(column.size, kRareBin); ++bin) {
    Pair& plain = sums[bin].plain;
    if (holds(old, bin)) plain[0] += dropped->coefficients[score] * plain[1];
    if (sums[bin].real < (support + 1) / 2) continue;
    bins.push_back(bin);
    means[bin] = plain[0] / plain[1];
  }
  const BinSums all = total_of(sums);
  const auto gain = [&](BinSet set) {
    BinSums part;
    double levels = -1;
    for (const Index bin : bins) {
      if (!holds(set, bin)) continue;
      part += sums[bin];
      ++levels;
    }
    return gain_of_step(part, all, support) - levels * level_cost;
  };
  BinSet present = 0;
  for (const Index bin : bins) present |= only(bin);
  double most = 0;
  BinSet best = 0;
  BinSet prefix = 0;
  for (const Index bin : rank_bins(bins, means)) {
    prefix |= only(bin);
    for (BinSet set : {only(bin), prefix, present & ~prefix}) {
      if (holds(set, 0)) set = present & ~set;
      const double found = set != 0 ? gain(set) : 0;
      if (!clearly_above(found, most)) continue;
      most = found;
      best = set;
    }
  }
  if (best == 0) return {};
  return {most - (old != 0 ? gain(old) : 0), {{j, column.codes_in(best)}}};
}

void sum_bins(const Student& student, const std::vector<Index>& nodes, Index j,
              Index score, std::vector<ColumnSums>& sums) {
  const DistillationData& data = student.data;
  const BinnedColumn& column = data.columns[j];
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const Branch& branch = student.branches[*node];
    ColumnSums& own = sums[*node];
    if (!branch.is_leaf()) {
      own = sums[branch.left];
      for (Index bin = 0; bin < kBins; ++bin)
        own[bin] += sums[branch.left + 1][bin];
      continue;
    }
    own = {};
    for (const Index i : branch.rows) {
      const Pair plain = student.derivatives[data.at(i) + score];
      const double z = column.scaled(column.x[i]);
      own[column.bins[i]] +=
          {plain, z * plain, z * z * plain[1], i < data.real ? 1U : 0U};
    }
  }
}

// Adds a node's proposals in one column: to `found[0]` if they are new, and to
// `found[1]` if they are to replace a term.
void propose_at(const Student& student, Index node, Index j, Index score,
                const ColumnSums& sums, double penalty, double price,
                std::array<std::vector<Proposal>, 2>& found) {
  const BinnedColumn& column = student.data.columns[j];
  const Index support = student.fewest_beside_term(node);
  std::vector<const NodeTerm*> own;
  for (const NodeTerm& term : student.terms) {
    if (term.node == node && term.column == j && !term.constant &&
        term.kind != Feature::Kind::kMissing)
      own.push_back(&term);
  }
  const auto offer = [&](Proposal proposal, bool replaces) {
    proposal.term.node = node;
    if (proposal.gain > penalty / (replaces ? 20 : 4))
      found[replaces ? 1 : 0].push_back(std::move(proposal));
  };
  if (column.has_missing) {
    offer({gain_of_step(sums[kMissingBin], total_of(sums), support),
           {{j, {}, Feature::Kind::kMissing}}},
          false);
  }
  if (column.is_category()) {
    const double level_cost =
        price * (student.crowded ? kCrowdedLevelCost : kLevelCost);
    own.push_back(nullptr);
    for (const NodeTerm* term : own)
      offer(best_levels(column, j, sums, support, term, score, level_cost),
            term != nullptr);
    return;
  }
  NumberSearch search(column, j, sums, support);
  offer(search.best(own, nullptr, score, penalty), false);
  for (const NodeTerm* term : own)
    offer(search.best(own, term, score, penalty), true);
}

}  // namespace

std::vector<NodeTerm> propose_terms(const Student& student,
                                    const std::vector<Index>& columns,
                                    double penalty, double price) {
  const std::vector<Index> nodes = student.nodes();
  std::vector<ColumnSums> sums(student.branches.size());
  std::array<std::vector<Proposal>, 2> found;
  for (const Index j : columns) {
    if (!student.data.columns[j].regressor) continue;
    for (Index score = 0; score < student.data.scores(); ++score) {
      student.monitor.check();
      sum_bins(student, nodes, j, score, sums);
      for (const Index node : nodes)
        propose_at(student, node, j, score, sums[node], penalty, price, found);
    }
  }
  std::vector<NodeTerm> chosen;
  for (const Index kind : {0, 1}) {
    std::vector<double> gains;
    for (const Proposal& proposal : found[kind]) gains.push_back(proposal.gain);
    for (const Index k :
         largest(gains, kind == 0 ? kNewTerms : kReplacements)) {
      NodeTerm& term = found[kind][k].term;
      const auto same = [&](const NodeTerm& other) {
        return !other.constant && other.node == term.node && other == term;
      };
      if (std::none_of(chosen.begin(), chosen.end(), same) &&
          std::none_of(student.terms.begin(), student.terms.end(), same) &&
          student.supports(term))
        chosen.push_back(std::move(term));
    }
  }
  return chosen;
}

}  // namespace cartreg
