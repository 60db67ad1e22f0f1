#include "core/search/guided/products.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/leaf/design.h"
#include "core/util/pair.h"

namespace cartreg {
namespace {

constexpr Index kLongest = kMostInputs + 2;
// An input must keep this share of its sum of squares beside those chosen.
constexpr double kIndependent = 1e-9;

void store(double* place, Pair pair) { std::memcpy(place, &pair, sizeof pair); }

// Cholesky's factor of some products, one chosen column after another.
class Factor {
 public:
  explicit Factor(const Products& products) : products_(products) {
    const Index y = products.length() - 1;
    for (Index a = 0; a <= y; ++a) {
      rest[a] = products.at(a, a);
      with_response[a] = products.at(a, y);
    }
  }

  void take(Index chosen) {
    const Index length = products_.length();
    std::array<double, kLongest>& column = columns[taken];
    for (Index a = 0; a < length; ++a) column[a] = products_.at(a, chosen);
    if (length % 2 == 1) column[length] = 0;
    for (Index t = 0; t < taken; ++t) {
      const double shared = columns[t][chosen];
      for (Index a = 0; a < length; a += 2)
        store(&column[a],
              load_pair(&column[a]) - shared * load_pair(&columns[t][a]));
    }
    const double scale = 1 / std::sqrt(rest[chosen]);
    const double response = column[length - 1] * scale;
    for (Index a = 0; a < length; ++a) {
      column[a] *= scale;
      rest[a] -= column[a] * column[a];
      with_response[a] -= column[a] * response;
    }
    rest[chosen] = 0;
    ++taken;
  }

  // Sums of squares and of products, once the chosen columns are swept out.
  std::array<double, kLongest> rest;
  std::array<double, kLongest> with_response;
  std::array<std::array<double, kLongest>, kLongest> columns;
  Index taken = 0;

 private:
  const Products& products_;
};

}  // namespace

InputRows::InputRows(const Lesson& lesson, const std::vector<Input>& inputs,
                     const Places& places)
    : length_(static_cast<Index>(inputs.size()) + 2),
      values_(places.size() * length_ + 1) {
  double* next = values_.data();
  for (const Index place : places) {
    *next++ = 1;
    for (const Input& input : inputs) *next++ = lesson.value(input, place);
    *next++ = lesson.y[place];
  }
  *next = 0;  // the last row's padding
}

void Products::set(const double* row, double weight) {
  double* sum = sums_.data();
  for (Index a = 0; a < length_; ++a) {
    const double scaled = weight * row[a];
    for (Index b = 0; b <= a; b += 2, sum += 2)
      store(sum, scaled * load_pair(row + b));
  }
}

void Products::add(const double* row, double weight) {
  double* sum = sums_.data();
  for (Index a = 0; a < length_; ++a) {
    const double scaled = weight * row[a];
    for (Index b = 0; b <= a; b += 2, sum += 2)
      store(sum, load_pair(sum) + scaled * load_pair(row + b));
  }
}

void Products::add(const Products& other) {
  double* sum = sums_.data();
  const double* more = other.sums_.data();
  const std::size_t size = sums_.size();
#pragma GCC unroll 4
  for (std::size_t k = 0; k < size; k += 2)
    store(sum + k, load_pair(sum + k) + load_pair(more + k));
}

void Products::set_difference(const Products& whole, const Products& part) {
  for (std::size_t k = 0; k < sums_.size(); ++k)
    sums_[k] = whole.sums_[k] - part.sums_[k];
}

void Products::add_prior(const Products& other, double weight) {
  const double scale = weight / other.weight();
  for (Index k = 0; k < start(length_ - 1); ++k)
    sums_[k] += scale * other.sums_[k];
}

Ladder::Ladder(const Products& products, double charge, Index most) {
  const Index y = products.length() - 1;
  elements_[0] = 0;
  losses_[0] = 0;
  if (!(products.weight() > 0)) return;
  Factor factor(products);
  std::array<double, kLongest> least;
  for (Index a = 1; a < y; ++a) least[a] = kIndependent * factor.rest[a];
  for (;; ++size_) {
    factor.take(elements_[size_]);
    losses_[size_] = std::max(factor.rest[y], 0.0);
    if (size_ == most) return;
    Index chosen = 0;
    double best = charge;
    for (Index a = 1; a < y; ++a) {
      const double square = factor.with_response[a] * factor.with_response[a];
      if (square > best * factor.rest[a] &&
          factor.rest[a] > least[a] + kEpsilon * products.weight()) {
        best = square / factor.rest[a];
        chosen = a;
      }
    }
    if (chosen == 0) return;
    elements_[size_ + 1] = chosen;
  }
}

Index Ladder::best(double charge) const {
  Index best = 0;
  for (Index terms = 1; terms <= size_; ++terms) {
    if (losses_[terms] + charge * (terms - best) < losses_[best]) best = terms;
  }
  return best;
}

std::vector<double> Ladder::solve(const Products& products, Index terms) const {
  std::vector<double> solution(terms + 1);
  if (!(products.weight() > 0)) return solution;
  Factor factor(products);
  for (Index t = 0; t <= terms; ++t) factor.take(elements_[t]);
  for (Index t = terms + 1; t-- > 0;) {
    double sum = factor.columns[t][products.length() - 1];
    for (Index later = t + 1; later <= terms; ++later)
      sum -= factor.columns[t][elements_[later]] * solution[later];
    solution[t] = sum / factor.columns[t][elements_[t]];
  }
  return solution;
}

// Gram and Schmidt's process, on columns scaled by the roots of the weights.
std::vector<Input> screen(const Lesson& lesson,
                          const std::vector<Input>& inputs,
                          const Places& places, Index count, Monitor& monitor) {
  if (inputs.size() <= count) return inputs;
  const auto n = static_cast<Index>(places.size());
  using Vector = std::vector<double>;
  Vector roots(n);
  Vector response(n);
  for (Index i = 0; i < n; ++i) {
    roots[i] = std::sqrt(lesson.w[places[i]]);
    response[i] = roots[i] * lesson.y[places[i]];
  }
  std::vector<Vector> columns;
  Vector rest;
  Vector least;
  Vector with_response;
  for (const Input& input : inputs) {
    if (columns.size() % 256 == 0) monitor.check();
    Vector& column = columns.emplace_back(roots);
    for (Index i = 0; i < n; ++i) column[i] *= lesson.value(input, places[i]);
    rest.push_back(dot(column.data(), column.data(), n));
    least.push_back(kIndependent * rest.back());
    with_response.push_back(dot(column.data(), response.data(), n));
  }

  std::vector<Input> chosen;
  std::vector<Vector> basis;
  for (Vector next = roots; chosen.size() < count;) {
    monitor.check();
    for (const Vector& earlier : basis) {
      const double shared = dot(earlier.data(), next.data(), n);
      for (Index i = 0; i < n; ++i) next[i] -= shared * earlier[i];
    }
    const double scale = 1 / std::sqrt(dot(next.data(), next.data(), n));
    for (double& x : next) x *= scale;
    const double explained = dot(next.data(), response.data(), n);
    std::size_t best = 0;
    double most = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double shared = dot(next.data(), columns[k].data(), n);
      rest[k] -= shared * shared;
      with_response[k] -= shared * explained;
      const double square = with_response[k] * with_response[k];
      if (rest[k] > least[k] && square > most * rest[k]) {
        most = square / rest[k];
        best = k;
      }
    }
    if (most == 0) break;
    basis.push_back(std::move(next));
    next = columns[best];
    least[best] = kInfinity;
    chosen.push_back(inputs[best]);
  }
  return chosen;
}

}  // namespace cartreg
