// The entry points that score rows. `rows` is a list of their `leaf`, counted
// from 1, their response `y`, and any weights `w` and `counts`. `predictions`
// are by row or by node.
#include <array>
#include <cmath>
#include <vector>

#include "convert.h"
#include "convert_tree.h"
#include "core/edit/leaf_sums.h"
#include "core/fit/metrics.h"

namespace {

cartreg::GroupedRows read_leaf_rows(SEXP rows, int nodes) {
  using cartreg::element;
  using cartreg::read_doubles;
  cartreg::require(nodes > 0, "leaf");
  const R_xlen_t n = Rf_xlength(element(rows, "y"));
  return {INTEGER_RO(cartreg::field(rows, "leaf", INTSXP, n)),
          read_doubles(element(rows, "y"), n, "response"),
          read_doubles(element(rows, "w"), n, "weights", true),
          static_cast<cartreg::Index>(n),
          static_cast<cartreg::Index>(nodes),
          read_doubles(element(rows, "counts"), n, "counts", true)};
}

const double* read_predictions(SEXP predictions, bool by_row,
                               const cartreg::GroupedRows& rows) {
  return cartreg::read_doubles(predictions, by_row ? rows.rows : rows.groups,
                               "value");
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_node_sums(SEXP rows, int nodes, SEXP predictions, bool by_row,
                          int threads) {
  using cartreg::LeafSums;
  const auto grouped = read_leaf_rows(rows, nodes);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const std::vector<LeafSums> sums = cartreg::leaf_sums(
      grouped, read_predictions(predictions, by_row, grouped), by_row,
      {monitor, cartreg::read_threads(threads)});
  Rcpp::List result;
  const auto add = [&](const char* name, double LeafSums::*member) {
    Rcpp::NumericVector values(nodes);
    for (int i = 0; i < nodes; ++i) values[i] = sums[i].*member;
    result[name] = values;
  };
  add("n", &LeafSums::n);
  add("w", &LeafSums::w);
  add("wy", &LeafSums::wy);
  add("wr", &LeafSums::wr);
  add("wrr", &LeafSums::wrr);
  add("wrrr", &LeafSums::wrrr);
  add("wabs", &LeafSums::wabs);
  add("ww", &LeafSums::ww);
  add("wwr", &LeafSums::wwr);
  add("wwrr", &LeafSums::wwrr);
  add("lowest", &LeafSums::lowest);
  add("highest", &LeafSums::highest);
  return result;
}

// By the same code that trees are grown with.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_node_losses(SEXP settings, SEXP rows, int nodes,
                                     SEXP predictions, bool by_row,
                                     int threads) {
  const auto grouped = read_leaf_rows(rows, nodes);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::leaf_losses(
      grouped, read_predictions(predictions, by_row, grouped), by_row,
      *cartreg::read_settings(settings, {}, {}, false).loss,
      {monitor, cartreg::read_threads(threads)});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_class_sums(SEXP rows, int nodes, int classes) {
  cartreg::require(classes > 0, "classes");
  const auto sums = cartreg::class_sums(read_leaf_rows(rows, nodes), classes);
  Rcpp::List result;
  result["n"] = sums.n;
  result["w"] = sums.w;
  result["ww"] = sums.ww;
  return result;
}

// `shares` is a matrix with a row for each node. The result is laid out alike.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_node_ranks(SEXP rows, int nodes,
                                    const std::vector<double>& shares,
                                    int threads) {
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::leaf_ranks(read_leaf_rows(rows, nodes), shares,
                             {monitor, cartreg::read_threads(threads)});
}

// A matrix of the probabilities of the rows that reach each `leaf`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_probabilities(SEXP tree,
                                       const std::vector<int>& level_counts,
                                       SEXP columns,
                                       const std::vector<int>& leaf) {
  using cartreg::require;
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  const cartreg::Table table =
      cartreg::read_table(columns, static_cast<double>(leaf.size()));
  require(level_counts.size() == table.width(), "predictors");
  require(model.classes > 0, "shares");
  for (const cartreg::Equation& equation : model.equations) {
    for (const auto& term : equation.terms) {
      require(leaf.empty() || table.columns[term.column].values != nullptr,
              "variable");
    }
  }
  Rcpp::NumericVector result(Rcpp::Dimension(table.rows, model.classes));
  std::array<double, cartreg::kMostClasses> each;
  for (cartreg::Index row = 0; row < table.rows; ++row) {
    if (row % 65536 == 0) Rcpp::checkUserInterrupt();
    const auto node = static_cast<cartreg::Index>(leaf[row]) - 1;
    require(node < model.size(), "leaf");
    model.probabilities(node, table, row, each.data());
    for (R_xlen_t k = 0; k < model.classes; ++k)
      result[row + k * table.rows] = each[k];
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_pair_scores(SEXP truth, SEXP estimate, SEXP weights) {
  using Rcpp::Named;
  const R_xlen_t n = Rf_xlength(truth);
  cartreg::require(n > 0, "truth");
  const cartreg::Metrics m =
      cartreg::metrics(cartreg::read_doubles(truth, n, "truth"),
                       cartreg::read_doubles(estimate, n, "estimate"),
                       cartreg::read_doubles(weights, n, "weights", true), n);
  return Rcpp::NumericVector::create(
      Named("mse") = m.mse, Named("rmse") = m.rmse, Named("mae") = m.mae,
      Named("rsq") = std::isnan(m.rsq) ? NA_REAL : m.rsq);
}
