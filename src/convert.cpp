#include "convert.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>

#include "convert_tree.h"
#include "core/leaf/fitter.h"
#include "core/leaf/page.h"
#include "core/search/guided/guide.h"
#include "core/search/optimal/optimiser.h"
#include "core/search/splitter.h"

namespace cartreg {
namespace {

Index read_limit(SEXP settings, const char* name, double least) {
  const double value = REAL(field(settings, name, REALSXP, 1))[0];
  require(value >= least, name);
  return value < kUnlimited ? static_cast<Index>(value) : kUnlimited;
}

std::string read_word(SEXP settings, const char* name) {
  return CHAR(STRING_ELT(field(settings, name, STRSXP, 1), 0));
}

}  // namespace

void require(bool holds, const char* what) {
  if (!holds)
    throw std::invalid_argument(std::string("`") + what + "` is not valid.");
}

SEXP element(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP, name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

SEXP field(SEXP list, const char* name, int type, R_xlen_t n) {
  SEXP x = element(list, name);
  require(TYPEOF(x) == type && Rf_xlength(x) == n, name);
  return x;
}

const double* read_doubles(SEXP x, R_xlen_t n, const char* what,
                           bool optional) {
  if (optional && x == R_NilValue) return nullptr;
  require(TYPEOF(x) == REALSXP && Rf_xlength(x) == n, what);
  // Asking to read only, so that R need not copy a shared vector.
  return REAL_RO(x);
}

Table read_table(SEXP columns, double rows) {
  require(TYPEOF(columns) == VECSXP && rows >= 0 && rows <= kMostRows,
          "columns");
  Table table{std::vector<Column>(Rf_xlength(columns)),
              static_cast<Index>(rows)};
  for (Index j = 0; j < table.width(); ++j) {
    table.columns[j].values =
        read_doubles(VECTOR_ELT(columns, j), table.rows, "columns", true);
  }
  return table;
}

void read_layout(SEXP layout, Table& table) {
  const int* whole = LOGICAL(field(layout, "whole", LGLSXP, table.width()));
  const int* levels = INTEGER(field(layout, "levels", INTSXP, table.width()));
  const int* direction =
      INTEGER(field(layout, "direction", INTSXP, table.width()));
  const int* regressor =
      LOGICAL(field(layout, "regressor", LGLSXP, table.width()));
  if (element(layout, "classes") != R_NilValue)
    table.classes = INTEGER(field(layout, "classes", INTSXP, 1))[0];
  require(table.classes <= kMostClasses, "classes");
  if (element(layout, "most_copies") != R_NilValue)
    table.most_copies = REAL(field(layout, "most_copies", REALSXP, 1))[0];
  if (element(layout, "groups") != R_NilValue)
    table.groups = INTEGER(field(layout, "groups", INTSXP, table.rows));
  for (Index j = 0; j < table.width(); ++j) {
    Column& column = table.columns[j];
    require(levels[j] >= 0 && direction[j] >= -1 && direction[j] <= 1,
            "predictors");
    require(direction[j] == 0 || table.classes <= 2, "monotone");
    column.levels = levels[j];
    column.direction = direction[j];
    column.regressor = regressor[j] == 1;
    if (whole[j] == 1) column.scale = Scale::kWhole;
    if (levels[j] > 0) column.scale = Scale::kCategory;
  }
}

Table read_training_table(SEXP columns, SEXP layout, double rows) {
  Table table = read_table(columns, rows);
  for (const Column& column : table.columns)
    require(column.values != nullptr, "predictors");
  read_layout(layout, table);
  return table;
}

double most_copies(SEXP settings) {
  if (settings == R_NilValue || read_word(settings, "search") == "guided")
    return kInfinity;
  const std::string leaf = read_word(settings, "leaf");
  return std::max({leaf == "linear" || leaf == "additive" ? 26.0 : 1.0,
                   1.0 * read_limit(settings, "min_samples_split", 1),
                   2.0 * read_limit(settings, "min_samples_leaf", 1)});
}

Sample read_sample(SEXP data, SEXP settings) {
  SEXP response = element(data, "response");
  const R_xlen_t rows = Rf_xlength(response);
  const double* weights =
      read_doubles(element(data, "weights"), rows, "weights", true);
  const double* counts =
      read_doubles(element(data, "counts"), rows, "counts", true);
  Sample sample(
      read_training_table(element(data, "columns"), element(data, "layout"),
                          static_cast<double>(rows)),
      read_doubles(response, rows, "response"),
      weights != nullptr ? weights : counts);
  if (counts == nullptr) return sample;
  return sample.counted(counts, most_copies(settings));
}

Rows read_rows(SEXP numbers, const Sample& sample) {
  const R_xlen_t n = Rf_xlength(numbers);
  require(
      TYPEOF(numbers) == INTSXP && n > 0 && static_cast<double>(n) <= kMostRows,
      "rows");
  const int* number = INTEGER(numbers);
  Rows rows;
  rows.reserve(n);
  auto used = sample.rows().begin();
  for (R_xlen_t i = 0; i < n; ++i) {
    const Index row = static_cast<Index>(number[i]) - 1;
    while (used != sample.rows().end() && *used < row) ++used;
    require(used != sample.rows().end() && *used == row, "rows");
    for (Index k = sample.copies(row); k > 0; --k) rows.push_back(row);
  }
  return rows;
}

Settings read_settings(SEXP settings, const Table& table, const Units& units,
                       bool weighted) {
  Settings result;
  const auto number = [&](const char* name, double otherwise) {
    const double* x = read_doubles(element(settings, name), 1, name, true);
    return x != nullptr ? *x : otherwise;
  };
  result.min_weight = number("min_weight_leaf", 0) * units.weight;
  const LossSpec loss(read_word(settings, "criterion"),
                      number("power", number("quantile", kNaN)), table.classes);
  result.loss = make_loss(loss);
  const std::string leaf = read_word(settings, "leaf");
  if (element(settings, "max_terms") != R_NilValue) {
    require(loss.family != LossSpec::Family::kPinball, "criterion");
    result.max_terms = read_limit(settings, "max_terms", 0);
    if (SEXP widths = element(settings, "label_widths"); widths != R_NilValue)
      result.label_widths = Rcpp::as<std::vector<std::vector<Index>>>(widths);
    result.leaf_model = page_leaves(result.loss);
    result.splitter = make_splitter(loss, weighted);
  } else if (leaf == "linear" || leaf == "additive") {
    require(loss.family == LossSpec::Family::kSquared, "criterion");
    result.leaf_model = std::make_shared<EquationModel>();
    result.splitter = linear_splitter();
  } else {
    require(leaf == (table.classes > 0 ? "shares" : "constant"), "leaf");
    result.leaf_model = std::make_shared<ConstantModel>();
    result.splitter = make_splitter(loss, weighted);
  }
  result.self_sized = read_word(settings, "prune") == "auto" &&
                      read_word(settings, "search") == "greedy";
  result.min_split = read_limit(settings, "min_samples_split", 1);
  result.min_leaf = read_limit(settings, "min_samples_leaf", 1);
  result.max_depth = read_limit(settings, "max_depth", 0);
  result.max_leaves = read_limit(settings, "max_leaves", 1);
  const double digits = number("digits", kNaN);
  require(!std::isnan(digits), "digits");
  result.digits = static_cast<int>(std::clamp(digits, -100.0, 100.0));
  return result;
}

Request read_request(const Rcpp::List& settings, const Table& table,
                     const Units& units, bool weighted) {
  Request request;
  request.settings = read_settings(settings, table, units, weighted);
  request.cp = Rcpp::as<double>(settings["cp"]);
  const auto prune = Rcpp::as<std::string>(settings["prune"]);
  if (prune == "min") request.rule = SizeRule::kLeastError;
  if (prune == "1se") request.rule = SizeRule::kOneStandardError;
  if (prune == "auto") request.rule = SizeRule::kPaired;
  request.shrink.reset();
  if (Rf_isReal(settings["shrink"]) != 0)
    request.shrink = Rcpp::as<double>(settings["shrink"]);
  const std::string search = read_word(settings, "search");
  if (search == "optimal")
    request.search = optimal_search(Rcpp::as<double>(settings["time_limit"]));
  if (element(settings, "max_terms") != R_NilValue)
    request.search = guided_search();
  return request;
}

unsigned read_threads(int threads) {
  require(threads >= 1, "threads");
  return threads;
}

Rcpp::List write_fit(const Fit& fit) {
  std::array<bool, static_cast<std::size_t>(Stop::kPruned) + 1> occurs{};
  for (const Node& node : fit.tree.nodes)
    occurs[static_cast<std::size_t>(node.stop)] = true;
  Rcpp::CharacterVector stops;
  for (std::size_t k = 0; k < occurs.size(); ++k) {
    if (occurs[k]) stops.push_back(stop_name(static_cast<Stop>(k)));
  }
  Rcpp::RObject validated;
  if (fit.validated) {
    Rcpp::NumericVector held_out = Rcpp::wrap(fit.validated->held_out);
    if (const Index classes = fit.tree.classes; classes > 0)
      held_out.attr("dim") =
          Rcpp::Dimension(held_out.size() / classes, classes);
    validated = Rcpp::List::create(
        Rcpp::Named("size") = static_cast<double>(fit.validated->size + 1),
        Rcpp::Named("cv_error") = fit.validated->error,
        Rcpp::Named("cv_se") = fit.validated->standard_error,
        Rcpp::Named("held_out") = held_out);
  }
  return Rcpp::List::create(
      Rcpp::Named("tree") = write_tree(fit.tree), Rcpp::Named("cp") = fit.cps,
      Rcpp::Named("leaves") = fit.leaves, Rcpp::Named("rel_error") = fit.errors,
      Rcpp::Named("validated") = validated, Rcpp::Named("shrink") = fit.shrink,
      Rcpp::Named("proven") = fit.proven,
      Rcpp::Named("timed_out") = fit.timed_out, Rcpp::Named("stops") = stops,
      Rcpp::Named("has_missing") = fit.has_missing);
}

const char* stop_name(Stop stop) {
  constexpr std::array kNames{"none",  "one_row",   "constant",
                              "exact", "max_depth", "min_samples_split",
                              "alike", "refused",   "max_leaves",
                              "pruned"};
  return kNames.at(static_cast<std::size_t>(stop));
}

Monitor::Poll poll_r(SEXP progress) {
  return [progress](double done) {
    Rcpp::unwindProtect([&] {
      R_CheckUserInterrupt();
      if (progress != R_NilValue) {
        SEXP share = PROTECT(Rf_ScalarReal(done));
        Rf_eval(PROTECT(Rf_lang2(progress, share)), R_BaseEnv);
        UNPROTECT(2);
      }
      return R_NilValue;
    });
  };
}

}  // namespace cartreg
