#include "convert_tree.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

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

constexpr std::array<std::string_view, 5> kLinks{"", "identity", "log", "logit",
                                                 "softmax"};

// What the equations of a guided tree have besides.
void read_page(SEXP linear, Tree& tree) {
  const R_xlen_t n = tree.size();
  const char* name = CHAR(STRING_ELT(field(linear, "link", STRSXP, 1), 0));
  const auto* found = std::find(kLinks.begin() + 1, kLinks.end(), name);
  require(found != kLinks.end(), "link");
  const auto link = static_cast<Link>(found - kLinks.begin());
  const bool softmax = link == Link::kSoftmax;
  require(softmax ? tree.classes >= 2
                  : tree.classes == (link == Link::kLogit ? 2 : 0),
          "link");
  const auto count = static_cast<int>(softmax ? tree.classes : 1);
  for (R_xlen_t i = 0; i < n; ++i) {
    const auto own = [&](const char* part) {
      return VECTOR_ELT(field(linear, part, VECSXP, n), i);
    };
    Equation& equation = tree.equations[i];
    equation.link = link;
    if (softmax) {
      const double* b = read_doubles(own("intercepts"), count, "intercepts");
      equation.intercepts.assign(b, b + count);
    }
    for (int k = 0; k < count; ++k)
      require(std::isfinite(equation.intercept_of(k)), "intercept");
    const std::size_t size = equation.terms.size();
    const std::vector<int> kinds = read_codes(own("kinds"), "kinds");
    const std::vector<int> scores = read_codes(own("scores"), "scores");
    require(kinds.size() == size && scores.size() == size, "kinds");
    const auto length = static_cast<R_xlen_t>(size);
    const double* from = read_doubles(own("from"), length, "from");
    const double* to = read_doubles(own("to"), length, "to");
    for (std::size_t k = 0; k < size; ++k) {
      Equation::Term& term = equation.terms[k];
      require(kinds[k] >= 0 && kinds[k] <= (term.levels.empty() ? 2 : 0),
              "kinds");
      require(scores[k] >= 1 && scores[k] <= count, "scores");
      term.kind = static_cast<Feature::Kind>(kinds[k]);
      term.score = scores[k] - 1;
      term.from = from[k];
      term.to = to[k];
      const double reach = term.is_step() ? 1 : to[k] - from[k];
      require(from[k] < to[k] && std::isfinite(term.slope * reach), "slopes");
    }
  }
  // The exponential of a score is then finite and above 0.
  const Equation& root = tree.equations[0];
  const double most = link == Link::kIdentity ? kInfinity
                      : link == Link::kLog    ? 709.7
                                              : 100;
  require(root.lower >= -most && root.upper <= most, "linear");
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

// A named list that is filled in turn, and protects its elements. It uses R's
// own interface, as Rcpp's templates are slow to compile.
class NamedList {
 public:
  NamedList()
      : values_(Rf_allocVector(VECSXP, kMost)),
        names_(Rf_allocVector(STRSXP, kMost)) {}

  SEXP add(const char* name, SEXP value) {
    SET_VECTOR_ELT(values_, size_, value);
    SET_STRING_ELT(names_, size_++, Rf_mkChar(name));
    return value;
  }

  // Each of these adds a vector whose elements are yet to be written.
  SEXP list(const char* name, std::size_t n) { return add(name, VECSXP, n); }
  int* integers(const char* name, std::size_t n) {
    return fresh(INTEGER(add(name, INTSXP, n)), n);
  }
  int* logicals(const char* name, std::size_t n) {
    return fresh(LOGICAL(add(name, LGLSXP, n)), n);
  }
  double* doubles(const char* name, std::size_t n) {
    return fresh(REAL(add(name, REALSXP, n)), n);
  }

  SEXP finish() const {
    Rf_setAttrib(values_, R_NamesSymbol, names_);
    return Rf_xlengthgets(values_, size_);
  }

 private:
  static constexpr R_xlen_t kMost = 24;

  SEXP add(const char* name, SEXPTYPE type, std::size_t n) {
    return add(name, Rf_allocVector(type, static_cast<R_xlen_t>(n)));
  }
  template <class T>
  static T* fresh(T* values, std::size_t n) {
    use_large_pages(values, n);
    return values;
  }

  Rcpp::Shield<SEXP> values_;
  Rcpp::Shield<SEXP> names_;
  R_xlen_t size_ = 0;
};

// Makes element i of a list a vector of n values that are yet to be written.
SEXP allocate_in(SEXP list, std::size_t i, SEXPTYPE type, std::size_t n) {
  return SET_VECTOR_ELT(list, static_cast<R_xlen_t>(i),
                        Rf_allocVector(type, static_cast<R_xlen_t>(n)));
}

void write_codes(SEXP list, std::size_t i, const std::vector<int>& codes) {
  std::copy(codes.begin(), codes.end(),
            INTEGER(allocate_in(list, i, INTSXP, codes.size())));
}

double or_na(double x) { return std::isnan(x) ? NA_REAL : x; }

void write_steps(const std::vector<Equation>& equations, NamedList& linear) {
  SEXP set_sizes = linear.list("set_sizes", equations.size());
  SEXP levels = linear.list("levels", equations.size());
  for (std::size_t i = 0; i < equations.size(); ++i) {
    std::vector<int> sizes;
    std::vector<int> codes;
    for (const Feature& term : equations[i].terms) {
      sizes.push_back(static_cast<int>(term.levels.size()));
      for (const int code : term.levels) codes.push_back(code);
    }
    write_codes(set_sizes, i, sizes);
    write_codes(levels, i, codes);
  }
}

void write_page(const std::vector<Equation>& equations, NamedList& linear) {
  const std::size_t n = equations.size();
  const Link link = equations[0].link;
  linear.add(
      "link",
      Rcpp::wrap(std::string(kLinks.at(static_cast<std::size_t>(link)))));
  SEXP kinds = linear.list("kinds", n);
  SEXP froms = linear.list("from", n);
  SEXP tos = linear.list("to", n);
  SEXP scores = linear.list("scores", n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t terms = equations[i].terms.size();
    int* kind = INTEGER(allocate_in(kinds, i, INTSXP, terms));
    double* from = REAL(allocate_in(froms, i, REALSXP, terms));
    double* to = REAL(allocate_in(tos, i, REALSXP, terms));
    int* score = INTEGER(allocate_in(scores, i, INTSXP, terms));
    for (const Equation::Term& term : equations[i].terms) {
      *kind++ = static_cast<int>(term.kind);
      *from++ = term.from;
      *to++ = term.to;
      *score++ = static_cast<int>(term.score + 1);
    }
  }
  if (link != Link::kSoftmax) return;
  SEXP intercepts = linear.list("intercepts", n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::vector<double>& own = equations[i].intercepts;
    std::copy(own.begin(), own.end(),
              REAL(allocate_in(intercepts, i, REALSXP, own.size())));
  }
}

SEXP write_equations(const std::vector<Equation>& equations) {
  const std::size_t n = equations.size();
  if (n == 0) return R_NilValue;
  NamedList linear;
  double* intercept = linear.doubles("intercept", n);
  double* lower = linear.doubles("lower", n);
  double* upper = linear.doubles("upper", n);
  SEXP variables = linear.list("variables", n);
  SEXP slopes = linear.list("slopes", n);
  SEXP fills = linear.list("fills", n);
  SEXP gains = linear.list("gains", n);
  bool steps = false;
  for (std::size_t i = 0; i < n; ++i) {
    const Equation& equation = equations[i];
    intercept[i] = equation.intercept;
    lower[i] = equation.lower;
    upper[i] = equation.upper;
    const std::size_t terms = equation.terms.size();
    int* variable = INTEGER(allocate_in(variables, i, INTSXP, terms));
    double* slope = REAL(allocate_in(slopes, i, REALSXP, terms));
    double* fill = REAL(allocate_in(fills, i, REALSXP, terms));
    double* gain = REAL(allocate_in(gains, i, REALSXP, terms));
    for (const Equation::Term& term : equation.terms) {
      *variable++ = static_cast<int>(term.column + 1);
      *slope++ = term.slope;
      *fill++ = term.fill;
      *gain++ = term.gain;
      steps = steps || !term.levels.empty();
    }
  }
  const bool linked = equations[0].link != Link::kNone;
  if (steps || linked) write_steps(equations, linear);
  if (linked) write_page(equations, linear);
  return linear.finish();
}

// What only some trees have.
void write_extras(const Tree& tree, bool held, bool by_hand, NamedList& parts) {
  const Index n = tree.size();
  if (held) {
    double* from = parts.doubles("held_from", n);
    for (const Node& node : tree.nodes)
      *from++ = node.held ? node.free_value : NA_REAL;
  }
  if (tree.classes > 0) {
    double* share = REAL(
        parts.add("shares", Rf_allocMatrix(REALSXP, static_cast<int>(n),
                                           static_cast<int>(tree.classes))));
    for (Index k = 0; k < tree.classes; ++k) {
      for (Index i = 0; i < n; ++i) *share++ = tree.shares_of(i)[k];
    }
  }
  if (by_hand) {
    int* flag = parts.logicals("by_hand", n);
    for (const Node& node : tree.nodes)
      *flag++ = static_cast<int>(node.split.by_hand);
  }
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
  if (linear != R_NilValue && element(linear, "link") != R_NilValue)
    read_page(linear, result);
  return result;
}

// A large tree does not fit in the cache, so its nodes are read in one pass.
Rcpp::List write_tree(const Tree& tree) {
  const Index n = tree.size();
  NamedList parts;
  int* parent = parts.integers("parent", n);
  int* right = parts.integers("right", n);
  int* depth = parts.integers("depth", n);
  int* variable = parts.integers("variable", n);
  double* threshold = parts.doubles("threshold", n);
  int* missing_left = parts.logicals("missing_left", n);
  SEXP levels = parts.list("levels", n);
  int* levels_left = parts.logicals("levels_left", n);
  int* rows = parts.integers("n", n);
  double* weight = parts.doubles("weight", n);
  double* value = parts.doubles("value", n);
  double* loss = parts.doubles("loss", n);
  double* gain = parts.doubles("gain", n);
  double* penalty = parts.doubles("penalty", n);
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
    if (!split.levels.empty()) write_codes(levels, i, split.levels);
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
  parts.add("linear", write_equations(tree.equations));
  write_extras(tree, held, by_hand, parts);
  return parts.finish();
}

Rcpp::List write_conditions(const std::vector<Condition>& conditions,
                            const std::vector<int>& owners) {
  const std::size_t n = conditions.size();
  NamedList parts;
  std::copy(owners.begin(), owners.end(),
            parts.integers("node", owners.size()));
  int* variable = parts.integers("variable", n);
  double* lower = parts.doubles("lower", n);
  double* upper = parts.doubles("upper", n);
  SEXP levels = parts.list("levels", n);
  int* negated = parts.logicals("negated", n);
  int* observed = parts.logicals("observed", n);
  int* missing = parts.logicals("missing", n);
  for (std::size_t i = 0; i < n; ++i) {
    const Condition& condition = conditions[i];
    variable[i] = static_cast<int>(condition.column + 1);
    lower[i] = or_na(condition.lower);
    upper[i] = or_na(condition.upper);
    if (!condition.levels.empty()) write_codes(levels, i, condition.levels);
    negated[i] = static_cast<int>(condition.negated);
    observed[i] = static_cast<int>(condition.observed);
    missing[i] = static_cast<int>(condition.missing);
  }
  return parts.finish();
}

}  // namespace cartreg
