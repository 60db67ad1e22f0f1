// The loss of given predictions, by the same code that trees are grown with.
#include "convert.h"
#include "core/loss/loss_function.h"

// The weighted sum of the rows' losses. `value` has one element, or one for
// each row.
// [[Rcpp::export(rng = false)]]
double core_loss(SEXP settings, SEXP response, SEXP value, SEXP weights) {
  const R_xlen_t n = Rf_xlength(response);
  const bool constant = Rf_xlength(value) == 1;
  const double* y = cartreg::read_doubles(response, n, "response");
  const double* v = cartreg::read_doubles(value, constant ? 1 : n, "value");
  const double* w = cartreg::read_doubles(weights, n, "weights", true);
  const auto loss = cartreg::read_settings(settings, {}, {}, false).loss;
  long double total = 0;
  for (R_xlen_t i = 0; i < n; ++i) {
    total +=
        (w != nullptr ? w[i] : 1.0) * loss->row_loss(y[i], v[constant ? 0 : i]);
  }
  return static_cast<double>(total);
}
