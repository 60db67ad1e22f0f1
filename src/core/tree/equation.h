// The terms of one node.
//
// Without a link, a node's equation is all of its prediction. With one, as in a
// guided tree, it holds only the node's own terms, which apply to every row
// below it: see `Tree::scores()`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/data/table.h"

namespace cartreg {

enum class Link : std::uint8_t { kNone, kIdentity, kLog, kLogit, kSoftmax };

// A number made from one column. A step is 1 or 0.
struct Feature {
  enum class Kind : std::uint8_t {
    kValue,    // held within [from, to] or, with `levels`, a step for those
    kRange,    // a step for from < x <= to. An infinite end is no end
    kMissing,  // a step for a missing value
  };

  Index column;
  std::vector<int> levels;  // ascending
  Kind kind = Kind::kValue;
  double from = -kInfinity;
  double to = kInfinity;

  bool is_step() const { return !levels.empty() || kind != Kind::kValue; }
  // NaN only for the missing value of a slope.
  double of(double x) const {
    if (std::isnan(x)) return !is_step() ? x : kind == Kind::kMissing ? 1 : 0;
    if (!levels.empty())
      return std::binary_search(levels.begin(), levels.end(), x) ? 1 : 0;
    if (kind == Kind::kValue) return std::min(std::max(x, from), to);
    return kind == Kind::kRange && (x > from || from == -kInfinity) && x <= to
               ? 1
               : 0;
  }
  bool operator==(const Feature& other) const {
    return column == other.column && levels == other.levels &&
           kind == other.kind && from == other.from && to == other.to;
  }
};

struct Equation {
  struct Term : Feature {
    double slope;
    double fill;      // the typical value, which stands in for a missing one
    double gain;      // its part of the loss that the equation removes
    Index score = 0;  // the class whose score it adds to, under softmax

    // What `slope` multiplies under a link: a slope is 0 at its `fill`.
    double centred(double x) const {
      if (is_step()) return of(x);
      return std::isnan(x) ? 0 : of(x) - of(fill);
    }
  };

  double intercept = 0;
  std::vector<Term> terms;
  // Under a link they are on its scale, in the user's units, and only the
  // root's are read.
  double lower = -kInfinity;
  double upper = kInfinity;
  // Takes the result to working units. The intercept and slopes stay in the
  // user's, since a steep slope would overflow in working units.
  double unit = 1;
  Link link = Link::kNone;              // the same in all of a tree's nodes
  std::vector<double> intercepts = {};  // by class, under softmax only

  double& intercept_of(Index score) {
    return link == Link::kSoftmax ? intercepts[score] : intercept;
  }
  double intercept_of(Index score) const {
    return link == Link::kSoftmax ? intercepts[score] : intercept;
  }

  // Without a link: the sum, held within its limits, or `otherwise` if infinite
  // terms cancel.
  double evaluate(const Table& table, Index row, double otherwise) const {
    double sum = intercept;
    for (const Term& term : terms) {
      const double x = term.of(table.columns[term.column].values[row]);
      sum += term.slope * (std::isnan(x) ? term.fill : x);
    }
    if (std::isnan(sum)) return otherwise;
    return std::min(std::max(sum * unit, lower), upper);
  }

  // Changes the units of its result, and of its terms' gains.
  void divide(double response, double loss) {
    unit /= response;
    for (Term& term : terms) term.gain /= loss;
    if (link != Link::kNone) return;
    lower /= response;
    upper /= response;
  }
};

}  // namespace cartreg
