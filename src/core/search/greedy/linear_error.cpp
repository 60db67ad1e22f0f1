#include "core/search/greedy/linear_error.h"

#include <algorithm>
#include <utility>

#include "core/leaf/features.h"
#include "core/leaf/least_squares.h"
#include "core/loss/squared.h"

namespace cartreg {
namespace {

// A product of two regressors counts if it would remove this share of the loss,
// and stands this many standard errors clear of 0.
constexpr double kClearShare = 0.1;
constexpr double kClearErrors = 5;

// For each of `regressors`, the most loss that its product with one of the
// node's terms would clearly remove. Its slope may be 0 in the node as a whole,
// and steep on either side of a split on that term. The result is by number in
// the design.
std::vector<double> interaction_gains(const NodeFit& fit, const NodeRows& rows,
                                      const std::vector<Index>& regressors) {
  const Design& design = fit.design;
  const Index terms = fit.selection.used;
  constexpr Index kBlock = 256;  // rows that stay in the first cache
  std::array<std::array<double, kBlock>, kMostTerms> by_residual;
  std::array<std::array<double, kBlock>, kMostTerms> by_itself;
  std::array<const double*, kMostTerms> residual_columns;
  std::array<const double*, kMostTerms> own_columns;
  for (Index t = 0; t < kMostTerms; ++t) {
    residual_columns[t] = by_residual[t].data();
    own_columns[t] = by_itself[t].data();
  }
  std::array<double, kBlock> squares;
  std::vector<std::array<double, kMostTerms>> products(design.size());
  std::vector<std::array<double, kMostTerms>> spreads(design.size());
  for (Index first = 0; first < rows.n; first += kBlock) {
    const Index count = std::min(kBlock, rows.n - first);
    for (Index t = 0; t < terms; ++t) {
      const double* z = &design.values[fit.regressor(t)][first];
      for (Index i = 0; i < count; ++i) {
        const double weighted = rows.weight(first + i) * z[i];
        by_residual[t][i] = weighted * fit.residuals[first + i];
        by_itself[t][i] = weighted * z[i];
      }
    }
    for (const Index k : regressors) {
      const double* z = &design.values[k][first];
      for (Index i = 0; i < count; ++i) squares[i] = z[i] * z[i];
      add_dots(z, residual_columns.data(), terms, count, products[k].data());
      add_dots(squares.data(), own_columns.data(), terms, count,
               spreads[k].data());
    }
  }

  std::vector<double> gains(design.size());
  const double least = kClearShare * fit.selection.loss();
  for (const Index k : regressors) {
    for (Index t = 0; t < terms; ++t) {
      const double product = products[k][t];
      const double gain = product / spreads[k][t] * product;
      if (!(gain > std::max(least, gains[k]))) continue;
      const double* z = design.values[fit.regressor(t)].data();
      double variance = 0;  // of the product, as a share of its square
      for (Index i = 0; i < rows.n; ++i) {
        const double part = rows.weight(i) * fit.residuals[i] / product * z[i] *
                            design.values[k][i];
        variance += part * part / rows.cases(i);
      }
      if (variance * kClearErrors * kClearErrors < 1) gains[k] = gain;
    }
  }
  return gains;
}

// The regressors that a node's children may use: its best ones, whether or not
// they earn a place in its equation, but with those that clearly interact with
// its terms in the place of any that are worth less.
std::vector<Index> inherited_regressors(const NodeFit& fit,
                                        const NodeRows& rows) {
  std::vector<Index> best;
  for (Index t = 0; t < fit.selection.ranking.size(); ++t)
    best.push_back(fit.regressor(t));
  if (best.size() < kMostTerms || fit.design.size() == kMostTerms ||
      rows.n <= kClearErrors * kClearErrors)
    return best;
  std::vector<Index> others;
  for (Index k = 0; k < fit.design.size(); ++k) {
    if (std::count(best.begin(), best.end(), k) == 0) others.push_back(k);
  }
  std::vector<double> rivals = interaction_gains(fit, rows, others);
  if (*std::max_element(rivals.begin(), rivals.end()) == 0) return best;
  const std::vector<double> held = interaction_gains(fit, rows, best);
  std::array<double, kMostTerms> worth;
  for (Index t = 0; t < kMostTerms; ++t)
    worth[t] = std::max(fit.selection.ranking.gain(t), held[best[t]]);
  for (const Index k : largest(rivals, kMostTerms)) {
    const auto weakest = std::min_element(worth.begin(), worth.end());
    if (!(rivals[k] > *weakest)) break;
    best[weakest - worth.begin()] = k;
    *weakest = rivals[k];
  }
  return best;
}

}  // namespace

LinearError::LinearError(const NodeRows& rows, Bounds /*bounds*/)
    : summary(squared_summary(totals_of(rows))), rows_(rows) {
  if (summary.stop != Stop::kNone) return;
  NodeFit fit(rows, summary.value, features_of(rows, summary.value));
  const std::vector<Index> inherited = inherited_regressors(fit, rows);
  shared_.resize(rows.n);
  std::array<const double*, kMostTerms> terms{};
  for (Index slot = 0; slot < inherited.size(); ++slot)
    terms[slot] = fit.design.values[inherited[slot]].data();
  for (Index i = 0; i < rows.n; ++i) {
#pragma GCC unroll 8
    for (Index slot = 0; slot < kMostTerms; ++slot)
      shared_[i][slot] = terms[slot] != nullptr ? terms[slot][i] : 0;
    shared_[i][kMostTerms] = rows.y[i];
  }
  extras_.resize(rows.table->width());
  for (const Index k : fit.tried) {
    const Feature& feature = fit.design.regressors[k].feature;
    if (!feature.is_step() &&
        std::count(inherited.begin(), inherited.end(), k) == 0)
      extras_[feature.column].swap(fit.design.values[k]);
  }
  residuals_ = std::move(fit.residuals);
  rounded_ = std::move(fit.design.rounded);

  const double loss = fit.selection.loss();
  const Index used = fit.selection.used;
  penalty_ = kTermPenalty * loss / (rows.cases() - used - 1);
  if (!(loss > kExactFit * summary.loss)) summary.stop = Stop::kExact;
  summary.gain_slack += kExactFit * summary.loss;
  summary.noise = loss;
  summary.loss = loss + penalty_ * used;
}

void LinearError::add(Side& side, Index i) const { side.add(side.values, i); }

void LinearError::add(Side& side, const Group& group) const {
  side.add(group.sums);
}

LinearError::Group LinearError::group(Run run) const {
  Group group;
  for (const Entry& entry : run) {
    const Index i = entry.position;
    group.sums.add({shared_.data(), nullptr, rows_.w}, i);
    group.residual += rows_.weight(i) * residuals_[i];
  }
  return group;
}

// Sweeps out the intercept, and then each regressor that is worth its penalty.
LinearError::Part LinearError::close(const RowSums& side, bool legal) const {
  std::array<Row, kWidth> rest = side.products();
  sweep_out(rest, 0, 1 / side.weight());
  Row spread;
#pragma GCC unroll 8
  for (Index k = 0; k < kWidth; ++k) spread[k] = rest[k][k];
  Index used = 0;
#pragma GCC unroll 8
  for (Index k = 1; k < kResponse; ++k) {
    if (used == kMostTerms || !has_rows_for(used + 1, side.n) ||
        !(rest[k][k] > kLeastIndependence * spread[k] + 1e-200) ||
        rest[kResponse][k] * rest[kResponse][k] <= penalty_ * rest[k][k]) {
      continue;
    }
    ++used;
    sweep_out(rest, k, 1 / rest[k][k]);
  }
  return {side.n, side.weight(),
          std::max(rest[kResponse][kResponse], 0.0) + penalty_ * used,
          legal && side.n >= kFewestRows};
}

}  // namespace cartreg
