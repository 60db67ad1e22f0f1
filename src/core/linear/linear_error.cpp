#include "core/linear/linear_error.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/linear/fitter.h"
#include "core/loss/squared.h"
#include "core/search/examine.h"

namespace cartreg {

LinearError::LinearError(const NodeRows& rows, Bounds /*bounds*/)
    : summary(squared_summary(totals_of(rows))), rows_(rows) {
  if (summary.stop != Stop::kNone) return;
  const NodeFit& fit = fit_.emplace(rows, summary.value);
  zeros_.assign(rows.n, 0);
  terms_.fill(zeros_.data());
  extras_.assign(rows.table->width(), zeros_.data());
  const auto extra = [&](Index k) -> const double*& {
    return extras_[fit.design.regressors[k].column];
  };
  for (const Index k : fit.tried) extra(k) = fit.design.values[k].data();
  for (Index slot = 0; slot < fit.lent.size(); ++slot) {
    terms_[slot] = fit.design.values[fit.lent[slot]].data();
    extra(fit.lent[slot]) = zeros_.data();
  }

  charge_ = kTermCharge * fit.loss / (rows.n - fit.used - 1);
  own_loss_ = fit.loss + charge_ * fit.used;
  if (!(fit.loss > kExactFit * summary.loss)) summary.stop = Stop::kExact;
  summary.gain_slack += kExactFit * summary.loss;
  summary.loss = own_loss_;
}

LinearError::Side LinearError::side(Index column) const {
  Side side;
  side.extra = extras_[column];
  return side;
}

void LinearError::add(Side& side, Index i) const {
  Row z{1};
  for (Index k = 0; k < kMostTerms; ++k) z[k + 1] = terms_[k][i];
  z[kExtra] = side.extra[i];
  z[kResponse] = rows_.y[i] - summary.value;
  // Measured from the child's first row, sums keep their precision.
  if (side.n++ == 0) std::copy(z.begin() + 1, z.end(), side.origin.begin() + 1);
  const double weight = rows_.weight(i);
#pragma GCC unroll 8
  for (Index a = 0; a < kWidth; ++a) {
    z[a] -= side.origin[a];
#pragma GCC unroll 8
    for (Index b = 0; b <= a; ++b) side.products[a][b] += weight * z[a] * z[b];
  }
}

// Levels rank by what the node's equation leaves unexplained.
double LinearError::key(const Group& group) const {
  double sum = 0;
  double weight = 0;
  for (const Entry& entry : group) {
    sum += rows_.weight(entry.position) * fit_->residuals[entry.position];
    weight += rows_.weight(entry.position);
  }
  return sum / weight;
}

// Sweeps out the intercept, and then each regressor that is worth its charge.
LinearError::Part LinearError::close(const Side& side) const {
  Products rest = side.products;
  Row spread{};
  Index used = 0;
#pragma GCC unroll 8
  for (Index k = 0; k < kResponse; ++k) {
    if (k > 0) {
      if (used == kMostTerms || !has_rows_for(used + 1, side.n) ||
          !is_informative(rest[k][k], spread[k]) ||
          rest[kResponse][k] * rest[kResponse][k] <= charge_ * rest[k][k]) {
        continue;
      }
      ++used;
    }
    const double inverse = 1 / rest[k][k];
#pragma GCC unroll 8
    for (Index a = k + 1; a < kWidth; ++a) {
#pragma GCC unroll 8
      for (Index b = k + 1; b <= a; ++b)
        rest[a][b] -= rest[a][k] * inverse * rest[b][k];
      if (k == 0) spread[a] = rest[a][a];
    }
  }
  return {side.n, side.products[0][0],
          std::max(rest[kResponse][kResponse], 0.0) + charge_ * used};
}

std::shared_ptr<const Criterion> linear_criterion(const CriterionName&) {
  struct Linear final : RowCriterion<LinearError> {
    std::unique_ptr<LeafFitter> leaves(const Tree& tree, const Sample& sample,
                                       const Rows& rows) const override {
      return equation_leaves(tree, sample, rows);
    }
  };
  return std::make_shared<Linear>();
}

}  // namespace cartreg
