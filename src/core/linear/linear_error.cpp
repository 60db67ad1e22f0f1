#include "core/linear/linear_error.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/linear/fitter.h"
#include "core/linear/least_squares.h"
#include "core/loss/squared.h"
#include "core/search/examine.h"

namespace cartreg {

std::vector<Regressor> find_regressors(const NodeRows& rows, double mean) {
  constexpr std::size_t kMostRegressors = 24;
  std::vector<std::pair<double, Regressor>> found;
  for (Index j = 0; j < rows.table->width(); ++j) {
    if (!rows.table->columns[j].regressor) continue;
    Bounds range{kInfinity, -kInfinity};
    double sum = 0;
    double weight = 0;
    for (Index i = 0; i < rows.n; ++i) {
      const double x = rows.x(j, i);
      if (std::isnan(x)) continue;
      range = {std::min(range.lower, x), std::max(range.upper, x)};
      sum += rows.weight(i) * x;
      weight += rows.weight(i);
    }
    const Regressor regressor{j, sum / weight, 1 / (range.upper - range.lower)};
    if (!std::isfinite(regressor.centre) || !std::isnormal(regressor.unit))
      continue;
    double spread = 0;
    double product = 0;
    for (Index i = 0; i < rows.n; ++i) {
      const double z = regressor.at(rows, i);
      spread += rows.weight(i) * z * z;
      product += rows.weight(i) * z * (rows.y[i] - mean);
    }
    if (spread > 0) found.emplace_back(product / spread * product, regressor);
  }
  if (found.size() > kMostRegressors) {
    std::stable_sort(
        found.begin(), found.end(),
        [](const auto& a, const auto& b) { return a.first > b.first; });
    found.resize(kMostRegressors);
  }
  std::vector<Regressor> regressors;
  regressors.reserve(found.size());
  for (const auto& entry : found) regressors.push_back(entry.second);
  return regressors;
}

LinearError::LinearError(const NodeRows& rows, Bounds /*bounds*/)
    : summary(squared_summary(totals_of(rows))), rows_(rows) {
  if (summary.stop != Stop::kNone) return;
  const std::vector<Regressor> regressors =
      find_regressors(rows, summary.value);
  const Moments moments(regressors, rows);
  const Selection selection = select_terms(moments);
  const std::vector<Index>& ranked = selection.ranked;
  for (Index k = 0; k < regressors.size(); ++k) {
    if (std::count(ranked.begin(), ranked.end(), k) == 0)
      others_.push_back(regressors[k]);
  }

  values_.assign(rows.n, Row{1});
  for (Index i = 0; i < rows.n; ++i)
    values_[i][kResponse] = rows.y[i] - summary.value;
  for (Index k = 0; k < ranked.size(); ++k) {
    slopes_[k + 1] = selection.slopes[ranked[k]];
    for (Index i = 0; i < rows.n; ++i)
      values_[i][k + 1] = regressors[ranked[k]].at(rows, i);
  }

  charge_ = kTermCharge * selection.loss / (rows.n - selection.used - 1);
  own_loss_ = selection.loss + charge_ * selection.used;
  if (!(selection.loss > kExactFit * summary.loss)) summary.stop = Stop::kExact;
  summary.gain_slack += kExactFit * summary.loss;
  summary.loss = own_loss_;
}

LinearError::Side LinearError::side(Index column) const {
  Side side;
  for (const Regressor& regressor : others_) {
    if (regressor.column == column) side.extra = &regressor;
  }
  return side;
}

void LinearError::add(Side& side, Index i) const {
  Row z = values_[i];
  if (side.extra != nullptr) z[kExtra] = side.extra->at(rows_, i);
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
    const Row& z = values_[entry.position];
    const double fitted =
        std::inner_product(z.begin(), z.end(), slopes_.begin(), 0.0);
    sum += rows_.weight(entry.position) * (z[kResponse] - fitted);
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
