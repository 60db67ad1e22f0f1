// What R's checks need of a vector and R does not offer. R's own header is
// enough here, and compiles far sooner than Rcpp's.
#include <algorithm>
#include <array>
#include <cmath>

#define R_NO_REMAP
#include <Rinternals.h>

// A copy that shares no memory with `x`, which a package such as data.table
// could otherwise change in place.
// [[Rcpp::export(rng = false)]]
SEXP own_copy(SEXP x) { return Rf_duplicate(x); }

// The least and greatest numbers in `x`, which are Inf and -Inf if it has none,
// and whether any is `missing`. R would make three passes.
// [[Rcpp::export(rng = false)]]
SEXP core_extent(SEXP x) {
  SEXP values = PROTECT(Rf_coerceVector(x, REALSXP));
  const double* value = REAL(values);
  const R_xlen_t n = Rf_xlength(values);
  // From both ends, so that a comparison need not wait for the one before.
  std::array<double, 2> least{R_PosInf, R_PosInf};
  std::array<double, 2> most{R_NegInf, R_NegInf};
  bool missing = false;
  for (R_xlen_t i = 0; 2 * i < n; ++i) {
    const double front = value[i];
    const double back = value[n - 1 - i];
    least = {std::min(least[0], front), std::min(least[1], back)};
    most = {std::max(most[0], front), std::max(most[1], back)};
    if (std::isunordered(front, back)) missing = true;
  }
  std::array<const char*, 4> names{"least", "most", "missing", ""};
  SEXP extent = PROTECT(Rf_mkNamed(VECSXP, names.data()));
  SET_VECTOR_ELT(extent, 0, Rf_ScalarReal(std::min(least[0], least[1])));
  SET_VECTOR_ELT(extent, 1, Rf_ScalarReal(std::max(most[0], most[1])));
  SET_VECTOR_ELT(extent, 2, Rf_ScalarLogical(missing ? 1 : 0));
  UNPROTECT(2);
  return extent;
}
