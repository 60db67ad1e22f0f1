// The core's entry point for a table in a database. R writes and runs the
// queries (R/fit_lazy_queries.R), in the user's units and counting from 1.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "convert.h"
#include "core/source/database/database_rows.h"

namespace cartreg {
namespace {

class RDatabase final : public Database {
 public:
  RDatabase(SEXP queries, Units units, double degree, Index classes)
      : queries_(queries), units_(units), degree_(degree), classes_(classes) {}

  void divide(Index node, const Split& split) override {
    run("divide",
        {{"id", {node + 1.0}},
         {"column", {split.column + 1.0}},
         {"threshold", {split.threshold}},
         {"missing_left", {split.missing_left ? 1.0 : 0.0}},
         {"levels", Doubles(split.levels.begin(), split.levels.end())},
         {"levels_left", {split.levels_left ? 1.0 : 0.0}}});
  }

  Cells totals(const std::vector<NodeCentre>& nodes) override {
    Cells cells = read_cells(run("totals", write(nodes)));
    for (Cell& cell : cells) {
      cell.span = {cell.span.lowest * units_.response,
                   cell.span.highest * units_.response};
    }
    return cells;
  }

  Cells buckets(const std::vector<NodeCentre>& nodes, Index first, Index last,
                bool spans) override {
    Arguments arguments = write(nodes);
    for (Index j = first; j < last; ++j) arguments["column"].push_back(j + 1.0);
    arguments["spans"] = {spans ? 1.0 : 0.0};
    return read_cells(run("buckets", arguments));
  }

  Cells parts(const std::vector<Range>& ranges) override {
    return read_cells(run("parts", write(ranges)));
  }

  Cells rows(const std::vector<Range>& ranges) override {
    const Result result = run("rows", write(ranges));
    const double* key = result.column("k");
    const double* x = result.column("x");
    const double* y = result.column("y");
    const double* w = result.column("w", true);
    Cells cells(result.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Index k = read_index(key[i], static_cast<double>(ranges.size()));
      const double weight = w != nullptr ? w[i] * units_.weight : 1;
      const double response = y[i] * units_.response;
      const double r = response - ranges[k].node.centre;
      const double sum = weight * r;
      cells[i] = {k,
                  1,
                  weight,
                  sum,
                  sum * r,
                  std::abs(sum),
                  weight * response,
                  {x[i], x[i]}};
      expect_unchanged(std::isfinite(sum));
      if (classes_ > 0) add_class(cells[i], y[i], weight);
    }
    return cells;
  }

  Cells losses(const std::vector<NodeCentre>& nodes) override {
    Cells cells = read_cells(run("losses", write(nodes)));
    for (Cell& cell : cells) cell.sum *= std::pow(units_.response, degree_ - 1);
    return cells;
  }

 private:
  // A list of double vectors.
  struct Result {
    Rcpp::RObject list;

    R_xlen_t size() const { return Rf_xlength(element(list, "k")); }
    const double* column(const char* name, bool optional = false) const {
      return read_doubles(element(list, name), size(), name, optional);
    }
  };

  using Doubles = std::vector<double>;
  using Arguments = std::map<std::string, Doubles>;

  // Calls one of R's functions with a named list.
  Result run(const char* query, const Arguments& arguments) const {
    const auto size = static_cast<R_xlen_t>(arguments.size());
    const Rcpp::Shield<SEXP> list(Rf_allocVector(VECSXP, size));
    const Rcpp::Shield<SEXP> names(Rf_allocVector(STRSXP, size));
    R_xlen_t i = 0;
    for (const auto& [name, values] : arguments) {
      SET_STRING_ELT(names, i, Rf_mkChar(name.c_str()));
      SET_VECTOR_ELT(list, i++, Rcpp::wrap(values));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    const Rcpp::Shield<SEXP> call(Rf_lang2(element(queries_, query), list));
    return {Rcpp::Rcpp_fast_eval(call, R_BaseEnv)};
  }

  static Index read_index(double value, double end = kUnlimited) {
    expect_unchanged(value >= 0 && value < end);
    return static_cast<Index>(value);
  }

  void add_node(Arguments& arguments, const NodeCentre& node) const {
    arguments["id"].push_back(node.id + 1.0);
    arguments["centre"].push_back(node.centre / units_.response);
  }

  Arguments write(const std::vector<NodeCentre>& nodes) const {
    Arguments arguments;
    for (const NodeCentre& node : nodes) add_node(arguments, node);
    return arguments;
  }

  Arguments write(const std::vector<Range>& ranges) const {
    Arguments arguments;
    for (const Range& range : ranges) {
      add_node(arguments, range.node);
      arguments["column"].push_back(range.column + 1.0);
      arguments["lowest"].push_back(range.span.lowest);
      arguments["highest"].push_back(range.span.highest);
      arguments["parts"].push_back(range.parts);
    }
    return arguments;
  }

  Cells read_cells(const Result& result) const {
    Cells cells(result.size());
    const auto read = [&](const char* name, auto&& set) {
      const double* values = result.column(name, true);
      for (std::size_t i = 0; values != nullptr && i < cells.size(); ++i)
        set(cells[i], values[i]);
    };
    const auto read_sum = [&](const char* name, double Cell::*sum, int power) {
      const int exponent =
          std::ilogb(units_.weight) + power * std::ilogb(units_.response);
      read(name, [&](Cell& cell, double value) {
        cell.*sum = std::ldexp(value, exponent);
        expect_unchanged(std::isfinite(cell.*sum));
      });
    };
    read("k", [](Cell& cell, double k) { cell.key = read_index(k); });
    read("n",
         [](Cell& cell, double n) { cell.weight = cell.n = read_index(n); });
    read("lowest", [](Cell& cell, double x) { cell.span.lowest = x; });
    read("highest", [](Cell& cell, double x) { cell.span.highest = x; });
    read_sum("weight", &Cell::weight, 0);
    read_sum("sum", &Cell::sum, 1);
    read_sum("absolute", &Cell::absolute, 1);
    read_sum("total", &Cell::total, 1);
    read_sum("squares", &Cell::squares, 2);
    return classes_ > 0 ? join_classes(cells, result.column("y")) : cells;
  }

  // The database gives a group for each key and class `y`.
  Cells join_classes(const Cells& groups, const double* y) const {
    std::vector<std::size_t> order(groups.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return groups[a].key < groups[b].key;
    });
    Cells cells;
    for (const std::size_t i : order) {
      const Cell& group = groups[i];
      if (cells.empty() || cells.back().key != group.key) {
        cells.push_back(group);
      } else {
        Span& span = cells.back().span;
        span = {std::fmin(span.lowest, group.span.lowest),
                std::fmax(span.highest, group.span.highest)};
        cells.back().absorb(group);
      }
      add_class(cells.back(), y[i], group.weight);
    }
    return cells;
  }

  void add_class(Cell& cell, double y, double weight) const {
    cell.classes.resize(classes_);
    cell.classes[read_index(y, classes_)] += weight;
  }

  SEXP queries_;
  Units units_;
  double degree_;
  Index classes_;
};

}  // namespace
}  // namespace cartreg

// Returns what `core_fit()` does, or NULL if the table has changed.
// [[Rcpp::export(rng = false)]]
SEXP core_fit_lazy(SEXP queries, const Rcpp::List& stats,
                   const Rcpp::List& query_limit, const Rcpp::List& settings,
                   int threads) {
  using cartreg::Index;
  using Rcpp::as;
  const auto range = as<std::vector<double>>(stats["range"]);
  cartreg::TableSummary summary;
  summary.buckets = as<std::vector<Index>>(stats["buckets"]);
  summary.table = {std::vector<cartreg::Column>(summary.buckets.size()),
                   as<Index>(stats["rows"])};
  cartreg::read_layout(stats["layout"], summary.table);
  const Index classes = summary.table.classes;
  const auto units =
      cartreg::Units::of(classes > 0 ? 0 : std::max(-range.at(0), range.at(1)),
                         as<double>(stats["heaviest"]));
  summary.mean = as<double>(stats["mean"]) * units.response;
  summary.responses = {range[0] * units.response, range[1] * units.response};
  summary.weighted = as<bool>(stats["weighted"]);
  if (as<bool>(stats["totals"])) summary.extra = cartreg::Extra::kResponses;
  if (classes > 0) summary.extra = cartreg::Extra::kClasses;

  const cartreg::Request request =
      cartreg::read_request(settings, summary.table, units, summary.weighted);
  cartreg::RDatabase database(queries, units, request.settings.loss->degree(),
                              classes);
  cartreg::DatabaseRows rows(
      database, std::move(summary), request.settings,
      {as<Index>(query_limit["cells"]), as<Index>(query_limit["rows"])});
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  try {
    return cartreg::write_fit(cartreg::fit(
        rows, units, request, {monitor, cartreg::read_threads(threads)}));
  } catch (const cartreg::TableChanged&) {
    return R_NilValue;
  }
}
