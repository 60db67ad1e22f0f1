#include <Rcpp.h>

// A copy that shares no memory with `x`. R has no function for this, and needs
// none until a package such as data.table changes a vector in place.
// [[Rcpp::export(rng = false)]]
SEXP own_copy(SEXP x) { return Rf_duplicate(x); }
