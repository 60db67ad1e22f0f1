#include "core/data/sample.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/util/workers.h"

namespace cartreg {
namespace {

// The power of two that takes `largest` to about 2^target.
double unit_for(double largest, int target) {
  if (largest == 0) return 1;
  return std::ldexp(1.0, std::clamp(target - std::ilogb(largest), -1000, 1000));
}

}  // namespace

Rows places_in(const Rows& all, const Rows& some) {
  if (all.back() + 1 == all.size() &&
      std::adjacent_find(all.begin(), all.end()) == all.end())
    return some;
  Rows places(some.size());
  Index place = 0;
  for (std::size_t i = 0; i < some.size(); ++i) {
    while (all[place] < some[i]) ++place;
    places[i] = place;
  }
  return places;
}

Sample::Sample(Table table, const double* response, const double* weights)
    : table_(std::move(table)),
      response_(response),
      weights_(weights),
      rows_(table_.rows) {
  double largest = 0;
  double heaviest = 0;
  Index used = 0;
  for (Index row = 0; row < table_.rows; ++row) {
    if (std::isnan(response[row])) continue;
    if (weights != nullptr) {
      if (!(weights[row] > 0)) continue;
      heaviest = std::max(heaviest, weights[row]);
    }
    largest = std::max(largest, std::abs(response[row]));
    rows_[used++] = row;
  }
  rows_.resize(used);
  if (used == 0 || std::isinf(largest) || std::isinf(heaviest)) {
    throw std::invalid_argument("The rows need finite responses and weights.");
  }
  for (const Column& column : table_.columns) {
    const auto unknown = [&](Index row) {
      return column.values[row] < 1 || column.values[row] > column.levels;
    };
    if (column.scale == Scale::kCategory &&
        std::any_of(rows_.begin(), rows_.end(), unknown)) {
      throw std::invalid_argument("The rows have a level without a code.");
    }
  }
  const auto no_class = [&](Index row) {
    const double y = response[row];
    return y < 0 || y >= table_.classes || y != static_cast<int>(y);
  };
  if (table_.classes > 0 && std::any_of(rows_.begin(), rows_.end(), no_class))
    throw std::invalid_argument("The rows have a class without a code.");
  // Codes stay as they are.
  units_ = Units::of(table_.classes > 0 ? 0 : largest, heaviest);
}

Sample Sample::counted(const double* counts, double most_copies) const {
  // A power of two divides cases and weights without rounding.
  return with_copies(counts, counts,
                     std::exp2(std::ceil(std::log2(most_copies))));
}

Sample Sample::recounted(const std::vector<double>& counts) const {
  return with_copies(counts.data(), copies_->cases.data(), copies_->most);
}

// Each of `weights_` is now the weight of `old_counts` cases.
Sample Sample::with_copies(const double* counts, const double* old_counts,
                           double most) const {
  const std::vector<double> zeros(table_.rows);
  const auto copies = std::make_shared<Copies>(
      Copies{most, std::vector<Index>(table_.rows), zeros, zeros});
  double total = 0;
  for (const Index row : rows_) {
    if (copies->number[row] > 0 || !(counts[row] >= 1)) continue;
    const double number = std::floor(std::min(counts[row], most));
    total += number;
    if (total > 0x1p30) throw std::length_error("There are too many cases.");
    copies->number[row] = static_cast<Index>(number);
    copies->cases[row] = counts[row] / number;
    copies->weights[row] = weights_[row] / old_counts[row] * copies->cases[row];
  }
  if (total == 0) throw std::invalid_argument("The rows have no cases.");
  Sample other = of({});
  other.rows_.reserve(static_cast<std::size_t>(total));
  for (Index row = 0; row < table_.rows; ++row)
    other.rows_.insert(other.rows_.end(), copies->number[row], row);
  other.weights_ = copies->weights.data();
  other.copies_ = copies;
  return other;
}

double Sample::total_weight() const {
  double total = 0;
  for (const Index row : rows_) total += weight(row);
  return total;
}

double Sample::total_cases() const {
  double total = 0;
  for (const Index row : rows_) total += cases(row);
  return total;
}

Sample Sample::with(Table table, Rows rows) const {
  Sample other = *this;
  other.table_ = std::move(table);
  other.rows_ = std::move(rows);
  return other;
}

Units Units::of(double largest, double heaviest) {
  return {unit_for(largest, 400), unit_for(heaviest, 0)};
}

double Units::user_loss(double loss, double degree) const {
  const double exponent = -degree * std::ilogb(response) - std::ilogb(weight);
  const double whole = std::floor(exponent);
  return std::ldexp(loss * std::exp2(exponent - whole),
                    static_cast<int>(whole));
}

double NodeRows::cases() const {
  if (row_cases == nullptr) return n;
  double total = 0;
  for (Index i = 0; i < n; ++i) total += cases(i);
  return total;
}

Cases::Cases(const Sample& sample, Rows rows, const Workers* workers)
    : table(&sample.table()),
      row_cases(sample.copies_ ? sample.copies_->cases.data() : nullptr),
      row(std::move(rows)),
      y(row.size()),
      w(sample.weighted() ? row.size() : 0) {
  const auto fill = [&](std::size_t first, std::size_t n) {
    for (std::size_t i = first; i < first + n; ++i) y[i] = sample.y(row[i]);
    for (std::size_t i = first; !w.empty() && i < first + n; ++i)
      w[i] = sample.weight(row[i]);
  };
  if (workers == nullptr) {
    fill(0, y.size());
  } else {
    workers->for_blocks(y.size(), 1 << 18, fill);
  }
}

}  // namespace cartreg
