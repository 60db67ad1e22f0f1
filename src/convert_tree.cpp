#include "convert_tree.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "convert.h"

namespace cartreg {
namespace {

std::vector<int> read_codes(SEXP x, const char* what) {
  if (Rf_xlength(x) == 0) return {};
  require(TYPEOF(x) == INTSXP, what);
  return {INTEGER(x), INTEGER(x) + Rf_xlength(x)};
}

// Shares out a node's codes among its terms.
void read_steps(SEXP set_sizes, SEXP levels,
                const std::vector<int>& level_counts, Equation& equation) {
  const std::vector<int> sizes = read_codes(set_sizes, "set_sizes");
  const std::vector<int> codes = read_codes(levels, "levels");
  require(sizes.size() == equation.terms.size(), "set_sizes");
  auto next = codes.begin();
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    require(sizes[k] >= 0 && sizes[k] <= codes.end() - next, "set_sizes");
    Equation::Term& term = equation.terms[k];
    term.levels.assign(next, next + sizes[k]);
    next += sizes[k];
    require(!term.is_step() ||
                (term.levels.front() >= 1 &&
                 term.levels.back() <= level_counts[term.column] &&
                 std::is_sorted(term.levels.begin(), term.levels.end())),
            "levels");
  }
  require(next == codes.end(), "levels");
}

std::vector<Equation> read_equations(SEXP linear, R_xlen_t n,
                                     const std::vector<int>& level_counts) {
  const auto width = static_cast<int>(level_counts.size());
  const double* intercept = REAL(field(linear, "intercept", REALSXP, n));
  const double* lower = REAL(field(linear, "lower", REALSXP, n));
  const double* upper = REAL(field(linear, "upper", REALSXP, n));
  SEXP variables = field(linear, "variables", VECSXP, n);
  SEXP slopes = field(linear, "slopes", VECSXP, n);
  SEXP fills = field(linear, "fills", VECSXP, n);
  SEXP gains = field(linear, "gains", VECSXP, n);
  std::vector<Equation> equations(n);
  for (R_xlen_t i = 0; i < n; ++i) {
    require(!std::isnan(intercept[i]) && lower[i] <= upper[i], "linear");
    equations[i] = {intercept[i], {}, lower[i], upper[i]};
    const std::vector<int> columns =
        read_codes(VECTOR_ELT(variables, i), "variables");
    const auto terms = static_cast<R_xlen_t>(columns.size());
    const double* slope = read_doubles(VECTOR_ELT(slopes, i), terms, "slopes");
    const double* fill = read_doubles(VECTOR_ELT(fills, i), terms, "fills");
    const double* gain = read_doubles(VECTOR_ELT(gains, i), terms, "gains");
    for (R_xlen_t k = 0; k < terms; ++k) {
      require(columns[k] >= 1 && columns[k] <= width, "variables");
      require(!std::isnan(slope[k]) && !std::isnan(fill[k]), "slopes");
      equations[i].terms.push_back({{static_cast<Index>(columns[k] - 1), {}},
                                    slope[k],
                                    fill[k],
                                    gain[k]});
    }
  }
  if (element(linear, "set_sizes") == R_NilValue &&
      element(linear, "levels") == R_NilValue)
    return equations;
  SEXP sizes = field(linear, "set_sizes", VECSXP, n);
  SEXP levels = field(linear, "levels", VECSXP, n);
  for (R_xlen_t i = 0; i < n; ++i) {
    read_steps(VECTOR_ELT(sizes, i), VECTOR_ELT(levels, i), level_counts,
               equations[i]);
  }
  return equations;
}

// From a matrix of nodes by classes.
void read_shares(SEXP shares, Tree& tree) {
  const R_xlen_t n = tree.size();
  const R_xlen_t classes = Rf_xlength(shares) / n;
  require(classes >= 1 && classes <= kMostClasses, "shares");
  const double* share = read_doubles(shares, n * classes, "shares");
  tree.classes = static_cast<Index>(classes);
  tree.shares.resize(n * classes);
  for (Index k = 0; k < tree.classes; ++k) {
    for (Index i = 0; i < n; ++i, ++share) {
      require(*share >= 0 && *share <= 1, "shares");
      tree.shares_of(i)[k] = *share;
    }
  }
}

Rcpp::NumericMatrix write_shares(const Tree& tree) {
  Rcpp::NumericMatrix shares(static_cast<int>(tree.size()),
                             static_cast<int>(tree.classes));
  for (Index k = 0; k < tree.classes; ++k) {
    for (Index i = 0; i < tree.size(); ++i) shares(i, k) = tree.shares_of(i)[k];
  }
  return shares;
}

// An R vector whose every element is yet to be written.
template <class Vector>
Vector unset(Index n) {
  Vector column(Rcpp::no_init(n));
  use_large_pages(column.begin(), n);
  return column;
}

// An R vector holding get(item) for each item.
template <class Vector, class Items, class Get>
Vector column_of(const Items& items, const Get& get) {
  Vector column(items.size());
  R_xlen_t i = 0;
  for (const auto& item : items) column[i++] = std::invoke(get, item);
  return column;
}

Rcpp::RObject write_codes(const std::vector<int>& codes) {
  return codes.empty() ? Rcpp::RObject() : Rcpp::RObject(Rcpp::wrap(codes));
}

double or_na(double x) { return std::isnan(x) ? NA_REAL : x; }

void write_steps(const std::vector<Equation>& equations, Rcpp::List& linear) {
  const auto has_step = [](const Equation& e) {
    return std::any_of(e.terms.begin(), e.terms.end(),
                       std::mem_fn(&Feature::is_step));
  };
  if (std::none_of(equations.begin(), equations.end(), has_step)) return;
  linear["set_sizes"] = column_of<Rcpp::List>(equations, [](const Equation& e) {
    return column_of<Rcpp::IntegerVector>(e.terms, [](const Feature& term) {
      return static_cast<int>(term.levels.size());
    });
  });
  linear["levels"] = column_of<Rcpp::List>(equations, [](const Equation& e) {
    std::vector<int> codes;
    for (const Feature& term : e.terms)
      codes.insert(codes.end(), term.levels.begin(), term.levels.end());
    return Rcpp::IntegerVector(codes.begin(), codes.end());
  });
}

Rcpp::RObject write_equations(const std::vector<Equation>& equations) {
  using Rcpp::_;
  using Rcpp::NumericVector;
  if (equations.empty()) return {};
  const auto by_term = [&](double Equation::Term::*member) {
    return column_of<Rcpp::List>(equations, [&](const Equation& e) {
      return column_of<NumericVector>(e.terms, member);
    });
  };
  const auto variables =
      column_of<Rcpp::List>(equations, [](const Equation& e) {
        return column_of<Rcpp::IntegerVector>(
            e.terms, [](const Equation::Term& t) {
              return static_cast<int>(t.column + 1);
            });
      });
  Rcpp::List linear = Rcpp::List::create(
      _["intercept"] =
          column_of<NumericVector>(equations, &Equation::intercept),
      _["lower"] = column_of<NumericVector>(equations, &Equation::lower),
      _["upper"] = column_of<NumericVector>(equations, &Equation::upper),
      _["variables"] = variables, _["slopes"] = by_term(&Equation::Term::slope),
      _["fills"] = by_term(&Equation::Term::fill),
      _["gains"] = by_term(&Equation::Term::gain));
  write_steps(equations, linear);
  return linear;
}

}  // namespace

Tree read_tree(SEXP tree, const std::vector<int>& level_counts) {
  const auto width = static_cast<int>(level_counts.size());
  const R_xlen_t n = Rf_xlength(element(tree, "depth"));
  require(n > 0 && n < 2 * static_cast<R_xlen_t>(kMostRows), "depth");
  const int* depth = INTEGER(field(tree, "depth", INTSXP, n));
  const int* parent = INTEGER(field(tree, "parent", INTSXP, n));
  const int* right = INTEGER(field(tree, "right", INTSXP, n));
  const int* variable = INTEGER(field(tree, "variable", INTSXP, n));
  const int* missing_left = LOGICAL(field(tree, "missing_left", LGLSXP, n));
  const int* levels_left = LOGICAL(field(tree, "levels_left", LGLSXP, n));
  const double* threshold = REAL(field(tree, "threshold", REALSXP, n));
  const double* value = REAL(field(tree, "value", REALSXP, n));
  SEXP levels = field(tree, "levels", VECSXP, n);
  const int* rows = INTEGER(field(tree, "n", INTSXP, n));
  const auto amounts = [&](const char* name) {
    const double* x = REAL(field(tree, name, REALSXP, n));
    require(std::all_of(x, x + n, [](double v) { return v >= 0; }), name);
    return x;
  };
  const double* weight = amounts("weight");
  const double* loss = amounts("loss");
  const double* gain = amounts("gain");
  const double* penalty = amounts("penalty");
  const double* held_from =
      read_doubles(element(tree, "held_from"), n, "held_from", true);
  const int* by_hand = element(tree, "by_hand") == R_NilValue
                           ? nullptr
                           : LOGICAL(field(tree, "by_hand", LGLSXP, n));

  Tree result{std::vector<Node>(n), {}};
  std::vector<int> due{0};  // the depths of the nodes still to come
  for (R_xlen_t i = 0; i < n; ++i) {
    require(!due.empty() && depth[i] == due.back(), "depth");
    require(std::isfinite(value[i]), "value");
    require(rows[i] >= (i == 0 ? 1 : 0), "n");
    due.pop_back();
    Node& node = result.nodes[i];
    node.depth = depth[i];
    node.n = rows[i];
    node.weight = weight[i];
    node.value = value[i];
    node.held = held_from != nullptr && !std::isnan(held_from[i]);
    node.free_value = node.held ? held_from[i] : value[i];
    node.loss = loss[i];
    node.gain = gain[i];
    node.penalty = penalty[i];
    require(std::isfinite(gain[i]), "gain");
    const bool leaf = variable[i] == NA_INTEGER;
    require(leaf == (missing_left[i] == NA_LOGICAL), "missing_left");
    require(leaf == (penalty[i] == 0), "penalty");
    require(leaf ? std::isnan(threshold[i])
                 : threshold[i] != kInfinity || missing_left[i] == 0,
            "threshold");
    if (leaf) continue;
    due.insert(due.end(), 2, depth[i] + 1);
    require(variable[i] >= 1 && variable[i] <= width, "variable");

    node.split = {static_cast<Index>(variable[i] - 1),
                  missing_left[i] != 0,
                  levels_left[i] == 1,
                  by_hand != nullptr && by_hand[i] == 1,
                  threshold[i],
                  read_codes(VECTOR_ELT(levels, i), "levels")};
    const std::vector<int>& codes = node.split.levels;
    require(codes.empty() != std::isnan(threshold[i]), "threshold");
    require(codes.empty() || (codes.front() >= 1 &&
                              codes.back() <= level_counts[node.split.column] &&
                              levels_left[i] != NA_LOGICAL &&
                              std::is_sorted(codes.begin(), codes.end())),
            "levels");
  }
  require(due.empty(), "depth");
  result.link();
  for (R_xlen_t i = 0; i < n; ++i) {
    const Node& node = result.nodes[i];
    require(
        parent[i] == (i == 0 ? NA_INTEGER : static_cast<int>(node.parent + 1)),
        "parent");
    require(right[i] == (node.is_leaf() ? NA_INTEGER
                                        : static_cast<int>(node.right + 1)),
            "right");
    require(node.is_leaf() ||
                node.n == result.nodes[i + 1].n + result.nodes[node.right].n,
            "n");
    require(node.penalty <= result.nodes[node.parent].penalty, "penalty");
  }
  SEXP linear = element(tree, "linear");
  if (linear != R_NilValue)
    result.equations = read_equations(linear, n, level_counts);
  SEXP shares = element(tree, "shares");
  if (shares != R_NilValue) read_shares(shares, result);
  return result;
}

// A large tree does not fit in the cache, so its nodes are read in one pass.
Rcpp::List write_tree(const Tree& tree) {
  using Rcpp::_;
  const Index n = tree.size();
  auto parent = unset<Rcpp::IntegerVector>(n);
  auto right = unset<Rcpp::IntegerVector>(n);
  auto depth = unset<Rcpp::IntegerVector>(n);
  auto variable = unset<Rcpp::IntegerVector>(n);
  auto threshold = unset<Rcpp::NumericVector>(n);
  auto missing_left = unset<Rcpp::LogicalVector>(n);
  auto levels_left = unset<Rcpp::LogicalVector>(n);
  auto rows = unset<Rcpp::IntegerVector>(n);
  auto weight = unset<Rcpp::NumericVector>(n);
  auto value = unset<Rcpp::NumericVector>(n);
  auto loss = unset<Rcpp::NumericVector>(n);
  auto gain = unset<Rcpp::NumericVector>(n);
  auto penalty = unset<Rcpp::NumericVector>(n);
  Rcpp::List levels(n);
  const auto from_one = [](bool absent, Index i) {
    return absent ? NA_INTEGER : static_cast<int>(i + 1);
  };
  const auto flag = [](bool absent, bool x) {
    return absent ? NA_LOGICAL : static_cast<int>(x);
  };
  bool held = false;
  bool by_hand = false;
  for (Index i = 0; i < n; ++i) {
    const Node& node = tree.nodes[i];
    const Split& split = node.split;
    parent[i] = from_one(i == 0, node.parent);
    right[i] = from_one(node.is_leaf(), node.right);
    depth[i] = static_cast<int>(node.depth);
    variable[i] = from_one(node.is_leaf(), split.column);
    threshold[i] = or_na(split.threshold);
    missing_left[i] = flag(node.is_leaf(), split.missing_left);
    if (!split.levels.empty()) levels[i] = split.levels;
    levels_left[i] = flag(split.levels.empty(), split.levels_left);
    rows[i] = static_cast<int>(node.n);
    weight[i] = node.weight;
    value[i] = node.value;
    loss[i] = node.loss;
    gain[i] = node.gain;
    penalty[i] = node.penalty;
    held = held || node.held;
    by_hand = by_hand || split.by_hand;
  }
  Rcpp::List parts = Rcpp::List::create(
      _["parent"] = parent, _["right"] = right, _["depth"] = depth,
      _["variable"] = variable, _["threshold"] = threshold,
      _["missing_left"] = missing_left, _["levels"] = levels,
      _["levels_left"] = levels_left, _["n"] = rows, _["weight"] = weight,
      _["value"] = value, _["loss"] = loss, _["gain"] = gain,
      _["penalty"] = penalty, _["linear"] = write_equations(tree.equations));
  if (held) {
    parts["held_from"] = column_of<Rcpp::NumericVector>(
        tree.nodes,
        [](const Node& node) { return node.held ? node.free_value : NA_REAL; });
  }
  if (tree.classes > 0) parts["shares"] = write_shares(tree);
  if (by_hand) {
    parts["by_hand"] = column_of<Rcpp::LogicalVector>(
        tree.nodes, [](const Node& node) { return node.split.by_hand; });
  }
  return parts;
}

Rcpp::List write_conditions(const std::vector<Condition>& conditions,
                            const std::vector<int>& owners) {
  using Rcpp::_;
  using Rcpp::LogicalVector;
  using Rcpp::NumericVector;
  return Rcpp::List::create(
      _["node"] = owners,
      _["variable"] = column_of<Rcpp::IntegerVector>(
          conditions,
          [](const Condition& c) { return static_cast<int>(c.column + 1); }),
      _["lower"] = column_of<NumericVector>(
          conditions, [](const Condition& c) { return or_na(c.lower); }),
      _["upper"] = column_of<NumericVector>(
          conditions, [](const Condition& c) { return or_na(c.upper); }),
      _["levels"] = column_of<Rcpp::List>(
          conditions, [](const Condition& c) { return write_codes(c.levels); }),
      _["negated"] = column_of<LogicalVector>(conditions, &Condition::negated),
      _["observed"] =
          column_of<LogicalVector>(conditions, &Condition::observed),
      _["missing"] = column_of<LogicalVector>(conditions, &Condition::missing));
}

}  // namespace cartreg
