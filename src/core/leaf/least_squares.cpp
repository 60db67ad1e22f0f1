#include "core/leaf/least_squares.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/data/totals.h"
#include "core/leaf/terms.h"

namespace cartreg {

// The design is centred in these rows already, so one pass loses no precision.
Moments::Moments(const Design& design, const std::vector<Index>& tried,
                 const NodeRows& rows)
    : n(rows.n),
      mean(tried.size() + 1, arma::fill::zeros),
      cross(tried.size() + 1, tried.size() + 1, arma::fill::zeros) {
  for (const Index k : tried) regressors.push_back(design.regressors[k]);
  const Totals totals = totals_of(rows);
  weight = totals.weight;

  constexpr Index kBlock = 256;  // rows that stay in the first cache
  std::array<double, kBlock> response;
  std::array<double, kBlock> weights;
  std::array<double, kBlock> weighted;
  for (Index first = 0; first < rows.n; first += kBlock) {
    const Index count = std::min(kBlock, rows.n - first);
    for (Index i = 0; i < count; ++i) {
      response[i] = rows.y[first + i] - totals.centre;
      weights[i] = rows.weight(first + i);
    }
    const auto values = [&](Index k) {
      return k < size() ? &design.values[tried[k]][first] : response.data();
    };
    for (Index a = 0; a <= size(); ++a) {
      const double* z = values(a);
      mean[a] += dot(z, weights.data(), count);
      if (rows.w != nullptr) {
        for (Index i = 0; i < count; ++i) weighted[i] = weights[i] * z[i];
        z = weighted.data();
      }
      for (Index b = 0; b <= a; ++b) cross.at(b, a) += dot(z, values(b), count);
    }
  }
  mean /= weight;
  for (Index a = 0; a <= size(); ++a) {
    for (Index b = 0; b <= a; ++b)
      cross.at(a, b) = cross.at(b, a) -= weight * mean[a] * mean[b];
  }
  mean[size()] += totals.centre;
}

Index Moments::find(const Feature& feature) const {
  Index k = 0;
  while (k < size() && !(regressors[k].feature == feature)) ++k;
  return k;
}

void Moments::rescale(Index k, const Regressor& to) {
  const Regressor from = std::exchange(regressors[k], to);
  const double ratio = to.unit / from.unit;
  mean[k] = mean[k] * ratio + (from.centre / 2 - to.centre / 2) * to.unit * 2;
  cross.col(k) *= ratio;
  cross.row(k) *= ratio;
}

void Moments::operator+=(Moments other) {
  const double share = other.weight / (weight + other.weight);
  for (Index k = 0; k < size(); ++k) {
    const Regressor& ours = regressors[k];
    const Regressor& theirs = other.regressors[k];
    // The heavier set keeps its centre, and the unit suits them both.
    const Regressor common{
        ours.feature, share > 0.5 ? theirs.centre : ours.centre,
        std::min({ours.unit, theirs.unit,
                  0.5 / std::abs(ours.centre / 2 - theirs.centre / 2)})};
    rescale(k, common);
    other.rescale(k, common);
  }
  const arma::vec gap = other.mean - mean;
  cross += other.cross + (weight * share) * gap * gap.t();
  mean += share * gap;
  weight += other.weight;
  n += other.n;
}

Selection select_terms(const Moments& moments) {
  const arma::uword y = moments.mean.n_elem - 1;
  const double total = moments.cross.at(y, y);
  arma::mat rest = moments.cross;  // with the ranked regressors swept out
  arma::mat pivots(y + 1, kMostTerms, arma::fill::none);
  Selection result{{}, {}, 0, arma::vec(y, arma::fill::zeros), total};

  for (Index step = 0; step < kMostTerms; ++step) {
    arma::uword best = y;
    double drop = -1;
    for (arma::uword k = 0; k < y; ++k) {
      if (!is_informative(rest.at(k, k), moments.cross.at(k, k))) continue;
      const double gain = rest.at(k, y) / rest.at(k, k) * rest.at(k, y);
      if (gain > drop + 1e-9 * std::abs(drop)) {
        best = k;
        drop = gain;
      }
    }
    if (best == y) break;
    result.ranked.push_back(static_cast<Index>(best));
    result.drops.push_back(drop);
    const arma::vec column = rest.col(best);
    pivots.col(step) = column / column[best];
    for (arma::uword k = 0; k <= y; ++k)
      rest.unsafe_col(k) -= pivots.at(k, step) * column;

    const double loss = std::max(rest.at(y, y), 0.0);
    if (result.used == step && has_rows_for(step + 1, moments.n) &&
        drop > kExactFit * total &&
        drop * (moments.n - step - 2) > kTermCharge * loss) {
      result.used = step + 1;
      result.loss = loss;
    }
  }
  for (Index step = result.used; step-- > 0;) {
    result.slopes[result.ranked[step]] =
        pivots.at(y, step) - arma::dot(pivots.col(step).head(y), result.slopes);
  }
  return result;
}

std::vector<Index> regressors_to_try(const Design& design, const NodeRows& rows,
                                     double mean) {
  std::vector<Index> tried(design.size());
  std::iota(tried.begin(), tried.end(), 0);
  if (design.size() <= kMostTried) return tried;
  std::vector<double> drops;
  for (const Buffer<double>& z : design.values) {
    double spread = 0;
    double product = 0;
    for (Index i = 0; i < rows.n; ++i) {
      spread += rows.weight(i) * z[i] * z[i];
      product += rows.weight(i) * z[i] * (rows.y[i] - mean);
    }
    drops.push_back(spread > 0 ? product / spread * product : -1);
  }
  std::stable_sort(tried.begin(), tried.end(),
                   [&](Index a, Index b) { return drops[a] > drops[b]; });
  tried.resize(kMostTried);
  return tried;
}

}  // namespace cartreg
