#include "loss_linear.h"

#include <algorithm>
#include <utility>

#include "least_squares.h"
#include "loss_squared.h"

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
    : summary(squared_summary(rows)), rows_(rows) {
  if (!summary.varies) return;
  const std::vector<Regressor> regressors =
      find_regressors(rows, summary.value);
  const Moments moments(regressors, rows);
  const Selection selection = select_terms(moments);
  const std::vector<Index>& ranked = selection.ranked;
  for (Index k = 0; k < regressors.size(); ++k) {
    if (std::count(ranked.begin(), ranked.end(), k) == 0)
      others_.push_back(regressors[k]);
  }

  terms_ = static_cast<Index>(ranked.size());
  values_.resize(std::size_t{rows.n} * (terms_ + 1));
  double* value = values_.data();
  for (Index i = 0; i < rows.n; ++i) {
    *(value + terms_) = rows.y[i] - summary.value;
    for (const Index k : ranked) *value++ = regressors[k].at(rows, i);
    ++value;
  }
  // Levels rank by what the node's equation leaves unexplained.
  for (const Index k : ranked) slopes_.push_back(selection.slopes[k]);

  charge_ = kTermCharge * selection.loss / (rows.n - selection.used - 1);
  own_loss_ = selection.loss + charge_ * selection.used;
  summary.varies = selection.loss > kExactFit * summary.loss;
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
  const double* value = values_.data() + std::size_t{i} * (terms_ + 1);
  const Index width = terms_ + (side.extra != nullptr ? 3 : 2);
  std::array<double, kWidth> z{};
  std::copy_n(value, terms_, z.begin() + 1);
  if (side.extra != nullptr) z[terms_ + 1] = side.extra->at(rows_, i);
  z[width - 1] = value[terms_];
  // Measured from the child's first row, sums keep their precision.
  if (side.n++ == 0) side.origin = z;
  for (Index a = 1; a < width; ++a) z[a] -= side.origin[a];
  z[0] = 1;
  for (Index a = 0; a < width; ++a) {
    const double weighted = rows_.weight(i) * z[a];
    for (Index b = 0; b <= a; ++b) side.products[a][b] += weighted * z[b];
  }
}

double LinearError::key(const Group& group) const {
  double sum = 0;
  double weight = 0;
  for (const Entry& entry : group) {
    const double* value =
        values_.data() + std::size_t{entry.position} * (terms_ + 1);
    double residual = value[terms_];
    for (Index k = 0; k < terms_; ++k) residual -= slopes_[k] * value[k];
    sum += rows_.weight(entry.position) * residual;
    weight += rows_.weight(entry.position);
  }
  return sum / weight;
}

// Sweeps out the intercept, and then each regressor that is worth its charge.
LinearError::Part LinearError::close(const Side& side) const {
  const Index y = terms_ + (side.extra != nullptr ? 2 : 1);
  Products rest = side.products;
  const auto sweep_out = [&](Index k, Index from) {
    const double inverse = 1 / rest[k][k];
    std::array<double, kWidth> column;
    for (Index a = from; a <= y; ++a)
      column[a] = a < k ? rest[k][a] : rest[a][k];
    for (Index a = from; a <= y; ++a) {
      const double factor = column[a] * inverse;
      for (Index b = from; b <= a; ++b) rest[a][b] -= factor * column[b];
    }
  };
  sweep_out(0, 1);
  std::array<double, kWidth> spread;
  for (Index k = 1; k < y; ++k) spread[k] = rest[k][k];
  Index used = 0;
  for (Index k = 1;
       k < y && used < kMostTerms && has_rows_for(used + 1, side.n); ++k) {
    if (is_informative(rest[k][k], spread[k]) &&
        rest[y][k] / rest[k][k] * rest[y][k] > charge_) {
      sweep_out(k, k + 1);
      ++used;
    }
  }
  return {side.n, side.products[0][0],
          std::max(rest[y][y], 0.0) + charge_ * used};
}

}  // namespace cartreg
