#include "core/leaf/node_fit.h"

#include <algorithm>
#include <array>

#include "core/leaf/least_squares.h"
#include "core/leaf/terms.h"

namespace cartreg {
namespace {

// A product of two regressors counts if it would remove this share of the loss,
// and stands this many standard errors clear of 0.
constexpr double kClearShare = 0.1;
constexpr double kClearErrors = 5;

// For each of `regressors`, the most loss that its product with one of the
// node's terms would clearly remove. Its slope may be 0 in the node as a whole,
// and steep on either side of a split on that term. The result is by number in
// the design.
std::vector<double> hidden_drops(const NodeFit& fit, const NodeRows& rows,
                                 const std::vector<Index>& regressors) {
  const Design& design = fit.design;
  constexpr Index kBlock = 256;  // rows that stay in the first cache
  std::array<std::array<double, kBlock>, kMostTerms> pulls;
  std::array<std::array<double, kBlock>, kMostTerms> masses;
  std::array<double, kBlock> squares;
  std::vector<std::array<double, kMostTerms>> products(design.size());
  std::vector<std::array<double, kMostTerms>> spreads(design.size());
  for (Index first = 0; first < rows.n; first += kBlock) {
    const Index count = std::min(kBlock, rows.n - first);
    for (Index t = 0; t < fit.used; ++t) {
      const double* z = &design.values[fit.lent[t]][first];
      for (Index i = 0; i < count; ++i) {
        const double weighted = rows.weight(first + i) * z[i];
        pulls[t][i] = weighted * fit.residuals[first + i];
        masses[t][i] = weighted * z[i];
      }
    }
    for (const Index k : regressors) {
      const double* z = &design.values[k][first];
      for (Index i = 0; i < count; ++i) squares[i] = z[i] * z[i];
      for (Index t = 0; t < fit.used; ++t) {
        products[k][t] += dot(z, pulls[t].data(), count);
        spreads[k][t] += dot(squares.data(), masses[t].data(), count);
      }
    }
  }

  std::vector<double> drops(design.size());
  for (const Index k : regressors) {
    for (Index t = 0; t < fit.used; ++t) {
      const double product = products[k][t];
      const double drop = product / spreads[k][t] * product;
      if (!(drop > std::max(kClearShare * fit.loss, drops[k]))) continue;
      double variance = 0;  // of the product, as a share of its square
      for (Index i = 0; i < rows.n; ++i) {
        const double part = rows.weight(i) * fit.residuals[i] / product *
                            design.values[fit.lent[t]][i] * design.values[k][i];
        variance += part * part;
      }
      if (variance * kClearErrors * kClearErrors < 1) drops[k] = drop;
    }
  }
  return drops;
}

// Lends regressors with hidden slopes in the place of any that are worth less.
void lend_hidden(NodeFit& fit, const NodeRows& rows,
                 std::vector<double> worth) {
  std::vector<Index> others;
  for (Index k = 0; k < fit.design.size(); ++k) {
    if (std::count(fit.lent.begin(), fit.lent.end(), k) == 0)
      others.push_back(k);
  }
  std::vector<double> hidden = hidden_drops(fit, rows, others);
  if (*std::max_element(hidden.begin(), hidden.end()) == 0) return;
  const std::vector<double> held = hidden_drops(fit, rows, fit.lent);
  for (Index slot = 0; slot < fit.lent.size(); ++slot)
    worth[slot] = std::max(worth[slot], held[fit.lent[slot]]);
  for (;;) {
    const auto best = std::max_element(hidden.begin(), hidden.end());
    const auto weakest = std::min_element(worth.begin(), worth.end());
    if (!(*best > *weakest)) return;
    fit.lent[weakest - worth.begin()] =
        static_cast<Index>(best - hidden.begin());
    *weakest = *best;
    *best = 0;
  }
}

}  // namespace

NodeFit::NodeFit(const NodeRows& rows, double mean, Vocabulary vocabulary)
    : design(rows, features_of(rows, vocabulary), {}),
      tried(regressors_to_try(design, rows, mean)),
      residuals(rows.n) {
  const Selection selection = select_terms(Moments(design, tried, rows));
  used = selection.used;
  loss = selection.loss;
  for (const Index k : selection.ranked) lent.push_back(tried[k]);
  for (Index i = 0; i < rows.n; ++i) residuals[i] = rows.y[i] - mean;
  for (Index t = 0; t < used; ++t) {
    const double slope = selection.slopes[selection.ranked[t]];
    const double* z = design.values[lent[t]].data();
    for (Index i = 0; i < rows.n; ++i) residuals[i] -= slope * z[i];
  }
  if (lent.size() == kMostTerms && design.size() > kMostTerms &&
      rows.n > kClearErrors * kClearErrors) {
    lend_hidden(*this, rows, selection.drops);
  }
}

}  // namespace cartreg
