// The core's entry point for a table in a database. R writes and runs the
// queries (R/lazy_queries.R), in the user's units and counting from 1.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "convert.h"
#include "core/source/database/database_rows.h"

namespace cartreg {
namespace {

using Rcpp::Named;

class RDatabase final : public Database {
 public:
  RDatabase(const Rcpp::List& answers, Units units, double degree,
            Index classes)
      : answers_(answers), units_(units), degree_(degree), classes_(classes) {}

  void divide(Index node, const Split& split) override {
    ask("divide", node + 1.0,
        Rcpp::List::create(
            Named("variable") = static_cast<int>(split.column + 1),
            Named("threshold") = split.threshold,
            Named("missing_left") = split.missing_left,
            Named("levels") = split.levels,
            Named("levels_left") = split.levels_left));
  }

  Cells totals(const std::vector<Place>& nodes) override {
    Cells cells = read_cells(ask("totals", write(nodes)));
    for (Cell& cell : cells) {
      cell.span = {cell.span.lowest * units_.response,
                   cell.span.highest * units_.response};
    }
    return cells;
  }

  Cells buckets(const std::vector<Place>& nodes, Index first, Index last,
                bool spans) override {
    std::vector<int> columns;
    for (Index j = first; j < last; ++j)
      columns.push_back(static_cast<int>(j + 1));
    return read_cells(ask("buckets", write(nodes), columns, spans));
  }

  Cells parts(const std::vector<Range>& ranges) override {
    return read_cells(ask("parts", write(ranges)));
  }

  Cells rows(const std::vector<Range>& ranges) override {
    const Answer answer = ask("rows", write(ranges));
    const double* key = answer.column("k");
    const double* x = answer.column("x");
    const double* y = answer.column("y");
    const double* w = answer.column("w", true);
    Cells cells(answer.size());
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

  Cells losses(const std::vector<Place>& nodes) override {
    Cells cells = read_cells(ask("losses", write(nodes)));
    for (Cell& cell : cells) cell.sum *= std::pow(units_.response, degree_ - 1);
    return cells;
  }

 private:
  // A list of double vectors.
  struct Answer {
    Rcpp::RObject list;

    R_xlen_t size() const { return Rf_xlength(element(list, "k")); }
    const double* column(const char* name, bool optional = false) const {
      return read_doubles(element(list, name), size(), name, optional);
    }
  };

  template <class... Arguments>
  Answer ask(const char* name, const Arguments&... arguments) const {
    const Rcpp::Function function(element(answers_, name));
    return {function(arguments...)};
  }

  static Index read_index(double value, double end = kUnlimited) {
    expect_unchanged(value >= 0 && value < end);
    return static_cast<Index>(value);
  }

  Rcpp::List write(const std::vector<Place>& nodes) const {
    std::vector<int> id;
    std::vector<double> centre;
    for (const Place& node : nodes) {
      id.push_back(static_cast<int>(node.id + 1));
      centre.push_back(node.centre / units_.response);
    }
    return Rcpp::List::create(Named("id") = id, Named("centre") = centre);
  }

  Rcpp::List write(const std::vector<Range>& ranges) const {
    std::vector<Place> nodes;
    std::vector<int> column;
    std::vector<double> lowest;
    std::vector<double> highest;
    std::vector<double> parts;
    for (const Range& range : ranges) {
      nodes.push_back(range.node);
      column.push_back(static_cast<int>(range.column + 1));
      lowest.push_back(range.span.lowest);
      highest.push_back(range.span.highest);
      parts.push_back(range.parts);
    }
    const Rcpp::List places = write(nodes);
    return Rcpp::List::create(
        Named("id") = places["id"], Named("centre") = places["centre"],
        Named("column") = column, Named("lowest") = lowest,
        Named("highest") = highest, Named("parts") = parts);
  }

  Cells read_cells(const Answer& answer) const {
    Cells cells(answer.size());
    const auto read = [&](const char* name, auto&& set) {
      const double* values = answer.column(name, true);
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
    return classes_ > 0 ? join_classes(cells, answer.column("y")) : cells;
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

  Rcpp::List answers_;
  Units units_;
  double degree_;
  Index classes_;
};

}  // namespace
}  // namespace cartreg

// Returns what `core_fit()` does, or NULL if the table has changed.
// [[Rcpp::export(rng = false)]]
SEXP core_fit_lazy(const Rcpp::List& answers, const Rcpp::List& found,
                   const Rcpp::List& query_limit, const Rcpp::List& settings,
                   int threads) {
  using cartreg::Index;
  using Rcpp::as;
  const auto range = as<std::vector<double>>(found["range"]);
  cartreg::Survey survey;
  survey.buckets = as<std::vector<Index>>(found["buckets"]);
  survey.table = {std::vector<cartreg::Column>(survey.buckets.size()),
                  as<Index>(found["rows"])};
  cartreg::read_layout(found["layout"], survey.table);
  const Index classes = survey.table.classes;
  const auto units =
      cartreg::Units::of(classes > 0 ? 0 : std::max(-range.at(0), range.at(1)),
                         as<double>(found["heaviest"]));
  survey.mean = as<double>(found["mean"]) * units.response;
  survey.responses = {range[0] * units.response, range[1] * units.response};
  survey.weighted = as<bool>(found["weighted"]);
  if (as<bool>(found["totals"])) survey.extra = cartreg::Extra::kResponses;
  if (classes > 0) survey.extra = cartreg::Extra::kClasses;

  const cartreg::Request request =
      cartreg::read_request(settings, survey.table, units, survey.weighted);
  cartreg::RDatabase database(answers, units, request.settings.loss->degree(),
                              classes);
  cartreg::DatabaseRows rows(
      database, std::move(survey), request.settings,
      {as<Index>(query_limit["cells"]), as<Index>(query_limit["rows"])});
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  try {
    return cartreg::write_fit(cartreg::fit(
        rows, units, request, {monitor, cartreg::read_threads(threads)}));
  } catch (const cartreg::TableChanged&) {
    return R_NilValue;
  }
}
