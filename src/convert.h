// Conversions between R's lists and the core's types. What comes from R is
// checked here, so that the core may trust it.
#pragma once

#include <Rcpp.h>

#include "core/data/sample.h"
#include "core/fit/fit.h"
#include "core/search/settings.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

inline constexpr double kMostRows = 1 << 30;

// Throws std::invalid_argument, naming `what`, unless `holds`.
void require(bool holds, const char* what);

// The element of that name, or NULL.
SEXP element(SEXP list, const char* name);

// The element of that name, which must have this type and length.
SEXP field(SEXP list, const char* name, int type, R_xlen_t n);

// The values of a double vector of length `n`; null for NULL if `optional`.
const double* read_doubles(SEXP x, R_xlen_t n, const char* what,
                           bool optional = false);

// Borrows a list of double vectors, in which an unused column is NULL.
Table read_table(SEXP columns, double rows);

// Describes each of the table's columns, and any classes of its response.
void read_layout(SEXP layout, Table& table);

// Both, for a fit.
Table read_training_table(SEXP columns, SEXP layout, double rows);

// So many copies of a row pass every limit on a node's size, among them the 26
// rows that the longest equation needs. A teacher samples single cases.
double most_copies(SEXP settings);

// `data` holds `columns`, `layout`, `response`, `weights` and `counts`. A
// weight is that of all the row's cases. Without `settings`, a counted row has
// a copy for each case.
Sample read_sample(SEXP data, SEXP settings = R_NilValue);

// At least one of the sample's rows, ascending and numbered from 1, with
// their copies.
Rows read_rows(SEXP numbers, const Sample& sample);

Settings read_settings(SEXP settings, const Table& table, const Units& units,
                       bool weighted);

Request read_request(const Rcpp::List& settings, const Table& table,
                     const Units& units, bool weighted);
unsigned read_threads(int threads);
Rcpp::List write_fit(const Fit& fit);

const char* stop_name(Stop stop);

// Lets R handle interrupts, and calls `progress` with the share done unless it
// is NULL. Either may unwind the core, as an exception.
Monitor::Poll poll_r(SEXP progress);

}  // namespace cartreg
