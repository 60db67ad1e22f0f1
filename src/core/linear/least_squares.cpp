#include "core/linear/least_squares.h"

namespace cartreg {

Moments::Moments(const std::vector<Regressor>& regressors, const NodeRows& rows)
    : n(rows.n) {
  const arma::uword last = regressors.size();
  const arma::vec w = rows.w != nullptr ? arma::vec(rows.w, rows.n)
                                        : arma::vec(rows.n, arma::fill::ones);
  arma::mat z(rows.n, last + 1, arma::fill::none);
  for (arma::uword k = 0; k < last; ++k) {
    for (Index i = 0; i < rows.n; ++i) z.at(i, k) = regressors[k].at(rows, i);
  }
  z.col(last) = arma::vec(rows.y, rows.n);

  weight = arma::accu(w);
  // Measured from the first row, a constant column has exactly no spread.
  const arma::rowvec first = z.row(0);
  z.each_row() -= first;
  const arma::rowvec offset = w.t() * z / weight;
  z.each_row() -= offset;
  z.each_col() %= arma::sqrt(w);
  mean = (first + offset).t();
  cross = z.t() * z;
}

void Moments::operator+=(const Moments& other) {
  const arma::vec gap = other.mean - mean;
  const double share = other.weight / (weight + other.weight);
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
  Selection result{{}, 0, arma::vec(y, arma::fill::zeros), total};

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

}  // namespace cartreg
