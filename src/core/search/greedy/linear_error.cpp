#include "core/search/greedy/linear_error.h"

#include <algorithm>
#include <utility>

#include "core/leaf/node_fit.h"
#include "core/loss/squared.h"

namespace cartreg {

LinearError::LinearError(const NodeRows& rows, Bounds /*bounds*/,
                         Vocabulary vocabulary)
    : summary(squared_summary(totals_of(rows))), rows_(rows) {
  if (summary.stop != Stop::kNone) return;
  NodeFit fit(rows, summary.value, vocabulary);
  shared_.resize(rows.n);
  std::array<const double*, kMostTerms> terms{};
  for (Index slot = 0; slot < fit.lent.size(); ++slot)
    terms[slot] = fit.design.values[fit.lent[slot]].data();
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
        std::count(fit.lent.begin(), fit.lent.end(), k) == 0)
      extras_[feature.column].swap(fit.design.values[k]);
  }
  residuals_ = std::move(fit.residuals);

  charge_ = kTermCharge * fit.loss / (rows.n - fit.used - 1);
  if (!(fit.loss > kExactFit * summary.loss)) summary.stop = Stop::kExact;
  summary.gain_slack += kExactFit * summary.loss;
  summary.loss = fit.loss + charge_ * fit.used;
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

// Sweeps out the intercept, and then each regressor that is worth its charge.
LinearError::Part LinearError::close(const RowSums& side) const {
  std::array<Row, kWidth> rest = side.products();
  sweep_out(rest, 0, 1 / side.weight());
  Row spread;
#pragma GCC unroll 8
  for (Index k = 0; k < kWidth; ++k) spread[k] = rest[k][k];
  Index used = 0;
#pragma GCC unroll 8
  for (Index k = 1; k < kResponse; ++k) {
    if (used == kMostTerms || !has_rows_for(used + 1, side.n) ||
        !is_informative(rest[k][k], spread[k]) ||
        rest[kResponse][k] * rest[kResponse][k] <= charge_ * rest[k][k]) {
      continue;
    }
    ++used;
    sweep_out(rest, k, 1 / rest[k][k]);
  }
  return {side.n, side.weight(),
          std::max(rest[kResponse][kResponse], 0.0) + charge_ * used};
}

}  // namespace cartreg
