// The core's entry points from R.
#include <memory>
#include <vector>

#include "bindings_gpu.h"
#include "convert.h"
#include "convert_tree.h"
#include "core/fit/fit.h"
#include "core/source/memory/memory_rows.h"
#include "core/tree/predict.h"
#include "core/tree/prune.h"

using cartreg::Index;
using cartreg::read_sample;
using cartreg::require;
using Rcpp::Named;

namespace {

// `folds` is NULL, or as R/fit_folds.R describes.
cartreg::Folds read_folds(SEXP folds, const cartreg::Sample& sample) {
  if (folds == R_NilValue) return {};
  using cartreg::element;
  const R_xlen_t n = Rf_xlength(element(folds, "row"));
  const int* row = INTEGER(cartreg::field(folds, "row", INTSXP, n));
  const int* fold = INTEGER(cartreg::field(folds, "fold", INTSXP, n));
  const double* cases = REAL(cartreg::field(folds, "cases", REALSXP, n));
  const double* together = REAL(cartreg::field(folds, "together", REALSXP, n));
  std::vector<bool> used(sample.table().rows);
  for (const Index each : sample.rows()) used[each] = true;

  cartreg::Folds result;
  result.grouped = Rf_asLogical(element(folds, "grouped")) == 1;
  for (R_xlen_t i = 0; i < n; ++i) {
    const Index at = static_cast<Index>(row[i]) - 1;
    require(at < used.size() && used[at], "folds");
    if (i == 0 || fold[i] != fold[i - 1]) result.list.emplace_back();
    result.list.back().tests.push_back({at, cases[i], together[i]});
  }
  if (SEXP train = element(folds, "train"); train != R_NilValue) {
    const auto count = static_cast<R_xlen_t>(result.list.size());
    cartreg::field(folds, "train", VECSXP, count);
    for (R_xlen_t k = 0; k < count; ++k)
      result.list[k].train = cartreg::read_rows(VECTOR_ELT(train, k), sample);
  }
  return result;
}

}  // namespace

// `device` is a row of `core_devices()`, or 0 for the processor. The result
// also has each row's `leaf` and `value`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit(SEXP data, const Rcpp::List& settings, SEXP folds,
                    int buckets, int threads, SEXP progress, int device = 0) {
  const cartreg::Sample sample = read_sample(data, settings);
  cartreg::Request request = cartreg::read_request(
      settings, sample.table(), sample.units(), sample.weighted());
  request.folds = read_folds(folds, sample);
  request.settings.buckets = buckets;
  cartreg::set_case_weights(request.settings, sample);
  cartreg::Monitor monitor(cartreg::poll_r(progress));
  const cartreg::Workers workers(monitor, cartreg::read_threads(threads));
  std::unique_ptr<cartreg::RowStore> store =
      device > 0
          ? cartreg::device_store(device, sample, request.settings, workers)
          : std::make_unique<cartreg::MemoryStore>(sample, request.settings,
                                                   workers);
  const cartreg::Fit fit = cartreg::fit(sample, *store, request, workers);
  // R may jump out of what follows, and must not leave a device held.
  store.reset();
  Rcpp::List result = cartreg::write_fit(fit);
  result["device_share"] = monitor.share_elsewhere();

  const cartreg::Table& table = sample.table();
  Rcpp::IntegerVector leaf(Rcpp::no_init(table.rows));
  Rcpp::NumericVector value(Rcpp::no_init(table.rows));
  cartreg::use_large_pages(value.begin(), table.rows);
  if (!sample.has_counts() && fit.by_leaf.size() == table.rows) {
    cartreg::predict(fit.tree, table, fit.by_leaf, leaf.begin(), value.begin());
  } else {
    cartreg::Monitor routing(cartreg::poll_r(R_NilValue));
    cartreg::predict(fit.tree, table, leaf.begin(), value.begin(),
                     {routing, workers.threads()});
  }
  result["leaf"] = leaf;
  result["value"] = value;
  return result;
}

// [[Rcpp::export(rng = false)]]
void core_check_tree(SEXP tree, const std::vector<int>& level_counts) {
  cartreg::read_tree(tree, level_counts);
}

// `into` is the node that now holds the rows of each old one.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_prune(SEXP tree, const std::vector<int>& level_counts,
                      double cp) {
  cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  std::vector<int> ids;
  for (const Index i : cartreg::prune(model, cp))
    ids.push_back(static_cast<int>(i + 1));
  return Rcpp::List::create(Named("tree") = cartreg::write_tree(model),
                            Named("into") = ids);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict(SEXP tree, const std::vector<int>& level_counts,
                        SEXP columns, double rows, bool leaves, bool values,
                        int threads, SEXP progress) {
  Rcpp::IntegerVector leaf(
      Rcpp::no_init(leaves ? static_cast<R_xlen_t>(rows) : 0));
  Rcpp::NumericVector value(
      Rcpp::no_init(values ? static_cast<R_xlen_t>(rows) : 0));
  const cartreg::Table table = cartreg::read_table(columns, rows);
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  require(level_counts.size() == table.width(), "predictors");
  const auto present = [&](Index j) {
    require(rows == 0 || table.columns[j].values != nullptr, "variable");
  };
  for (Index i = 0; i < model.size(); ++i) {
    const bool is_leaf = model.nodes[i].is_leaf();
    if (!is_leaf) present(model.nodes[i].split.column);
    if (values && !model.equations.empty() && (is_leaf || model.has_link())) {
      for (const auto& term : model.equations[i].terms) present(term.column);
    }
  }
  cartreg::Monitor monitor(cartreg::poll_r(progress));
  cartreg::predict(model, table, leaves ? leaf.begin() : nullptr,
                   values ? value.begin() : nullptr,
                   {monitor, cartreg::read_threads(threads)});
  return Rcpp::List::create(Named("leaf") = leaf, Named("value") = value);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_conditions(SEXP tree, const std::vector<int>& level_counts,
                           const std::vector<int>& nodes, bool merged) {
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  std::vector<cartreg::Condition> conditions;
  std::vector<int> owners;
  cartreg::PathConditions paths(model);
  for (const int node : nodes) {
    require(node >= 1 && static_cast<Index>(node) <= model.size(), "node");
    monitor.check();
    if (merged) {
      const auto& path = paths.to(node - 1);
      conditions.insert(conditions.end(), path.begin(), path.end());
    } else if (node > 1) {
      const Index parent = model.nodes[node - 1].parent;
      conditions.push_back(cartreg::side_condition(
          model.nodes[parent].split, static_cast<Index>(node) == parent + 2));
    }
    owners.resize(conditions.size(), node);
  }
  return cartreg::write_conditions(conditions, owners);
}
