// The entry points that edit, refit and check a given tree. Nodes, columns and
// rows are counted from 1.
#include <vector>

#include "convert.h"
#include "convert_tree.h"
#include "core/edit/leaf_sums.h"
#include "core/edit/node_rows.h"
#include "core/edit/refit.h"
#include "core/edit/regrow.h"
#include "core/source/memory/memory_rows.h"

using cartreg::element;
using cartreg::Index;
using cartreg::read_doubles;
using cartreg::require;
using cartreg::Sample;
using Rcpp::as;
using Rcpp::Named;

namespace {

Index read_place(int number, std::size_t count, const char* what) {
  require(number >= 1 && static_cast<std::size_t>(number) <= count, what);
  return number - 1;
}

const int* read_leaves(SEXP leaf, R_xlen_t rows) {
  require(TYPEOF(leaf) == INTSXP && Rf_xlength(leaf) == rows, "leaf");
  return INTEGER_RO(leaf);
}

cartreg::GroupedRows read_grouped(SEXP group, SEXP response, SEXP weights,
                                  R_xlen_t groups) {
  const R_xlen_t n = Rf_xlength(response);
  require(groups > 0, "leaf");
  return {read_leaves(group, n), read_doubles(response, n, "response"),
          read_doubles(weights, n, "weights", true), static_cast<Index>(n),
          static_cast<Index>(groups)};
}

cartreg::Request read_request(const Rcpp::List& settings,
                              const Sample& sample) {
  return cartreg::read_request(settings, sample.table(), sample.units(),
                               sample.weighted());
}

// What monotone constraints left for a node as the tree grew, in working units.
cartreg::Bounds bounds_of(const cartreg::Tree& tree, Index node,
                          const Sample& sample) {
  const cartreg::Bounds bounds = tree.bounds(node, sample.table());
  const double unit = sample.units().response;
  return {bounds.lower * unit, bounds.upper * unit};
}

// The grafted tree is checked when it is next read.
cartreg::Split read_split(const Rcpp::List& split, const Sample& sample) {
  return {read_place(split["variable"], sample.table().width(), "variable"),
          as<int>(split["missing_left"]) == 1,
          as<int>(split["levels_left"]) == 1,
          true,
          as<double>(split["threshold"]),
          as<std::vector<int>>(split["levels"])};
}

}  // namespace

// `data` may have unseen levels, and has no columns for constant leaves. `plan`
// is laid out as a `Refitting`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_refit(SEXP tree, const std::vector<int>& level_counts,
                      SEXP data, const Rcpp::List& settings,
                      const Rcpp::List& plan, int threads) {
  const cartreg::Tree rules = cartreg::read_tree(tree, level_counts);
  SEXP response = element(data, "response");
  const R_xlen_t n = Rf_xlength(response);
  const cartreg::Table table = cartreg::read_training_table(
      element(data, "columns"), element(data, "layout"),
      static_cast<double>(n));
  const Sample bare({{}, table.rows, table.classes},
                    read_doubles(response, n, "response"),
                    read_doubles(element(data, "weights"), n, "weights", true));
  const Sample sample = bare.with(table, bare.rows());
  const cartreg::Request request = read_request(settings, sample);
  const cartreg::Refitting refitting{
      read_leaves(element(plan, "leaves"), n),
      as<std::vector<int>>(plan["directions"]),
      as<bool>(plan["exact"]),
      as<double>(plan["shrink"]),
      read_doubles(element(plan, "counts"), rules.size(), "counts", true),
      read_doubles(element(plan, "losses"), rules.size(), "losses", true)};
  require(refitting.directions.size() == level_counts.size(), "predictors");
  require((refitting.counts == nullptr) == (refitting.losses == nullptr),
          "losses");
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::write_fit(
      cartreg::refit(rules, sample, request.settings, refitting,
                     {monitor, cartreg::read_threads(threads)}));
}

// `gains` are by node, as shares of the loss `unit`. `into` is the node that
// now holds the rows of each old one.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_snip(SEXP tree, const std::vector<int>& level_counts,
                     const std::vector<int>& nodes, SEXP gains, double unit) {
  cartreg::Fit fit;
  fit.tree = cartreg::read_tree(tree, level_counts);
  fit.unit = unit;
  std::vector<Index> places;
  places.reserve(nodes.size());
  for (const int node : nodes)
    places.push_back(read_place(node, fit.tree.size(), "nodes"));
  std::vector<int> into;
  for (const Index i :
       cartreg::snip(fit, places, read_doubles(gains, fit.tree.size(), "gain")))
    into.push_back(static_cast<int>(i + 1));
  Rcpp::List result = cartreg::write_fit(fit);
  result["into"] = into;
  return result;
}

// Some rows as one leaf. `slack` is how far rounding may move its loss.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_measure(SEXP data, const Rcpp::List& settings,
                                 SEXP rows) {
  const Sample sample = cartreg::read_sample(data);
  const cartreg::Settings limits = read_request(settings, sample).settings;
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const cartreg::Node node =
      cartreg::measure(sample, limits, cartreg::read_rows(rows, sample), {},
                       {monitor, 1})
          .node;
  const cartreg::Units& units = sample.units();
  const double degree = limits.loss->degree();
  return Rcpp::NumericVector::create(
      Named("value") = node.value / units.response,
      Named("loss") = units.user_loss(node.loss, degree),
      Named("slack") = units.user_loss(node.slack, degree),
      Named("usable") = limits.loss->can_predict(node.value) ? 1 : 0);
}

// NULL if there is none. It keeps within the monotone bounds of node `within`.
// [[Rcpp::export(rng = false)]]
SEXP core_best_split(SEXP tree, const std::vector<int>& level_counts, SEXP data,
                     const Rcpp::List& settings, SEXP rows, int column,
                     int within, int threads) {
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  const Sample sample = cartreg::read_sample(data);
  require(level_counts.size() == sample.table().width(), "predictors");
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const auto split = cartreg::best_split(
      sample, read_request(settings, sample).settings,
      cartreg::read_rows(rows, sample),
      read_place(column, level_counts.size(), "variable"),
      bounds_of(model, read_place(within, model.size(), "node"), sample),
      {monitor, cartreg::read_threads(threads)});
  if (!split) return R_NilValue;
  const bool by_set = !split->levels.empty();
  return Rcpp::List::create(
      Named("variable") = column,
      Named("threshold") = by_set ? NA_REAL : split->threshold,
      Named("levels") = split->levels,
      Named("levels_left") = split->levels_left,
      Named("missing_left") = split->missing_left);
}

// The tree with `split` at `node`, whose children have the rows in `sides`, and
// the `stops` of its new leaves. Only its splits and counts are true.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_regrow(SEXP tree, const std::vector<int>& level_counts,
                       SEXP data, const Rcpp::List& settings, int node,
                       const Rcpp::List& split, const Rcpp::List& sides,
                       int within, int threads) {
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  const Sample sample = cartreg::read_sample(data);
  require(level_counts.size() == sample.table().width(), "predictors");
  require(sides.size() == 2, "sides");
  const Index at = read_place(node, model.size(), "node");
  const cartreg::Split given = read_split(split, sample);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const auto branches = cartreg::regrow(
      model, at, given, sample,
      {cartreg::read_rows(sides[0], sample),
       cartreg::read_rows(sides[1], sample)},
      read_request(settings, sample),
      bounds_of(model, read_place(within, model.size(), "node"), sample),
      {monitor, cartreg::read_threads(threads)});
  cartreg::Fit fit;
  fit.tree = cartreg::graft(model, at, given, branches);
  return cartreg::write_fit(fit);
}

// Fits `times` trees, which share the preparation of the columns. Each is grown
// on the rows from draw(), and given to take().
// [[Rcpp::export(rng = false)]]
void core_resample(SEXP data, const Rcpp::List& settings, int times,
                   const Rcpp::Function& draw, const Rcpp::Function& take,
                   int buckets, int threads) {
  const Sample sample = cartreg::read_sample(data);
  cartreg::Request request = read_request(settings, sample);
  request.settings.buckets = buckets;
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const cartreg::Workers workers(monitor, cartreg::read_threads(threads));
  cartreg::MemoryStore store(sample, request.settings, workers);
  for (int k = 1; k <= times; ++k) {
    const Rcpp::RObject rows = draw();
    const Sample resample = sample.of(cartreg::read_rows(rows, sample));
    take(k, cartreg::write_tree(
                cartreg::fit(resample, store, request, workers).tree));
  }
}

// The `LeafSums` of each of `groups`. `predictions` are by row or by group.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_leaf_sums(SEXP group, SEXP response, SEXP weights, int groups,
                          SEXP predictions, bool by_row, int threads) {
  using cartreg::LeafSums;
  const auto rows = read_grouped(group, response, weights, groups);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const std::vector<LeafSums> sums = cartreg::leaf_sums(
      rows,
      read_doubles(predictions, by_row ? rows.rows : rows.groups, "value"),
      by_row, {monitor, cartreg::read_threads(threads)});
  Rcpp::List result;
  const auto add = [&](const char* name, double LeafSums::*member) {
    Rcpp::NumericVector values(groups);
    for (int g = 0; g < groups; ++g) values[g] = sums[g].*member;
    result[name] = values;
  };
  add("n", &LeafSums::n);
  add("w", &LeafSums::w);
  add("wy", &LeafSums::wy);
  add("wr", &LeafSums::wr);
  add("wrr", &LeafSums::wrr);
  add("wrrr", &LeafSums::wrrr);
  add("ww", &LeafSums::ww);
  add("wwr", &LeafSums::wwr);
  add("wwrr", &LeafSums::wwrr);
  add("lowest", &LeafSums::lowest);
  add("highest", &LeafSums::highest);
  return result;
}

// The loss of each group about its element of `values`.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_leaf_losses(SEXP settings, SEXP group, SEXP response,
                                     SEXP weights, SEXP values, int threads) {
  const auto rows = read_grouped(group, response, weights, Rf_xlength(values));
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::leaf_losses(
      rows, read_doubles(values, rows.groups, "value"),
      *cartreg::read_settings(settings, {}, {}, false).loss,
      {monitor, cartreg::read_threads(threads)});
}

// `shares` is a matrix with a row for each of `groups`. The result is laid out
// as it is.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_leaf_ranks(SEXP group, SEXP response, SEXP weights,
                                    int groups,
                                    const std::vector<double>& shares,
                                    int threads) {
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::leaf_ranks(read_grouped(group, response, weights, groups),
                             shares, {monitor, cartreg::read_threads(threads)});
}
