// What R's checks ask of a long vector, in one pass where R would make three.
#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>

// The least and greatest numbers in `x`, which are Inf and -Inf if it has none,
// and whether it has `gaps`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_extent(SEXP x) {
  const auto values =
      Rf_isNull(x) != FALSE ? Rcpp::NumericVector() : Rcpp::NumericVector(x);
  const double* value = values.begin();
  const R_xlen_t n = values.size();
  // From both ends, so that a comparison need not wait for the one before.
  std::array<double, 2> least{R_PosInf, R_PosInf};
  std::array<double, 2> most{R_NegInf, R_NegInf};
  bool gaps = false;
  for (R_xlen_t i = 0; 2 * i < n; ++i) {
    const double front = value[i];
    const double back = value[n - 1 - i];
    least = {std::min(least[0], front), std::min(least[1], back)};
    most = {std::max(most[0], front), std::max(most[1], back)};
    if (std::isunordered(front, back)) gaps = true;
  }
  return Rcpp::List::create(Rcpp::Named("least") = std::min(least[0], least[1]),
                            Rcpp::Named("most") = std::max(most[0], most[1]),
                            Rcpp::Named("gaps") = gaps);
}
