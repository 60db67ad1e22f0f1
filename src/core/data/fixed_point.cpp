#include "core/data/fixed_point.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/util/pair.h"

namespace cartreg {
namespace {

// Adding this rounds a double below 2^51 to a whole number, which its lowest
// bits then hold.
constexpr double kRounder = 0x1.8p52;
constexpr int kTermBits = 51;
constexpr double kLeastUnit = 0x1p-1022;
// Keeps the product of a bucket's squares and its weight above zero.
constexpr double kLeastSquareUnit = 0x1p-800;
// Unweighted classes are only counted, in half a lane each.
constexpr Index kCountsPerCell = 4;

Lanes whole_numbers(Pair rounded) {
  return reinterpret_cast<Lanes>(rounded) -
         reinterpret_cast<Lanes>(Pair{kRounder, kRounder});
}

double signed_lane(std::uint64_t lane) {
  return static_cast<double>(static_cast<std::int64_t>(lane));
}

// The least power of two above x.
double power_above(double x) {
  return std::ldexp(2.0, std::ilogb(std::max(x, kLeastUnit)));
}

// From the square root of x to 6% more. Halving the bits draws its tangents at
// the powers of 4.
double above_root(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  bits = bits / 2 + (std::uint64_t{1023} << 51) + 1;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

// The value of the lowest bit that is set in a positive number.
double grain_of(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  if (bits << 12 == 0) return x;
  bits &= bits - 1;
  double rest = 0;
  std::memcpy(&rest, &bits, sizeof x);
  return x - rest;
}

}  // namespace

Grains grains_of(const NodeRows& rows, Extra extra) {
  Grains grains;
  if (rows.w != nullptr) {
    grains = {true, kInfinity, 0, kInfinity};
    for (Index i = 0; i < rows.n; ++i) {
      grains.lightest = std::min(grains.lightest, rows.w[i]);
      grains.heaviest = std::max(grains.heaviest, rows.w[i]);
      grains.weight = std::min(grains.weight, grain_of(rows.w[i]));
    }
  }
  for (Index i = 0; extra == Extra::kResponses && i < rows.n; ++i) {
    // Zeros come at random, so a branch on them would be slow.
    const double response = rows.weight(i) * rows.y[i];
    grains.response =
        std::min(grains.response,
                 grain_of(response + (response == 0 ? 1 : 0) * 0x1p1000));
  }
  return grains;
}

FixedPoint::FixedPoint(const Totals& totals, Extra extra, const Grains& grains)
    : grains_(grains),
      classes_(extra == Extra::kClasses
                   ? static_cast<Index>(totals.classes.size())
                   : 0),
      extras_(extra == Extra::kResponses ? 1 : classes_),
      count_bits_(std::ilogb(totals.n) + 1),
      centre_(totals.centre) {
  const double heaviest = std::min(grains.heaviest, totals.weight);
  const auto take_weights = [&] {
    if (grains.weighted)
      weight_ = take_lanes(totals.weight, heaviest, grains.weight);
  };
  if (classes_ > 0) {
    take_weights();
    places_ = grains.weighted ? classes_ : (classes_ - 1) / kCountsPerCell + 1;
    return;
  }

  // Responses on a coarse grid have exact residuals from a centre on it. No
  // residual more than doubles, as none of them is nearer the mean.
  exact_ = extra == Extra::kResponses && !grains.weighted &&
           grains.response >= kLeastUnit &&
           totals.highest * totals.n < 0x1p50 * grains.response;
  if (exact_) {
    const double unit = grains.response;
    centre_ = std::round(centre_ / unit) * unit;
    residual_ = {lanes_++, 1, unit, 0, unit};
  } else {
    // Some rows' residuals add up to no more than those of one sign.
    residual_ = take_lanes((totals.absolute + std::abs(totals.sum)) / 2,
                           std::min(totals.absolute, heaviest * totals.reach()),
                           finest_residual(totals));
  }
  take_weights();
  if (extra == Extra::kResponses && !exact_) {
    const double total = totals.weight * totals.centre + std::abs(totals.sum);
    response_ = take_lanes(total, std::min(total, heaviest * totals.highest),
                           grains.response);
  }
  // Half of the room is for rounding up.
  const double step = centre_ - totals.centre;
  const double squares =
      totals.squares + step * (step * totals.weight - 2 * totals.sum);
  square_unit_ = power_above(
      std::max(std::ldexp(squares, -std::min(63 - count_bits_, kTermBits - 1)),
               kLeastSquareUnit));
}

// For terms of at most `largest`, of which none add up to more than `total`.
FixedPoint::Digits FixedPoint::take_lanes(double total, double largest,
                                          double finest) {
  constexpr double kRoom = 1 + 0x1p-16;
  const double unit = power_above(
      kRoom * std::max(total * 0x1p-63, std::ldexp(largest, -kTermBits)));
  const double step = std::ldexp(1.0, -std::min(63 - count_bits_, kTermBits));
  Digits digits{lanes_, 1, unit, step, unit};
  for (; digits.finest > std::max(finest, kLeastUnit); ++digits.count)
    digits.finest = std::max(digits.finest * step, kLeastUnit);
  lanes_ += digits.count;
  return digits;
}

// The search allows for sums of doubles, where a row may move a total by an
// epsilon of it. And a child of the lightest row must keep its mean.
double FixedPoint::finest_residual(const Totals& totals) const {
  return std::min(kEpsilon * totals.absolute / 16,
                  grains_.lightest * sum_rounding(totals.n) * totals.reach());
}

bool FixedPoint::suits(const Totals& totals) const {
  return classes_ > 0 ||
         ((exact_ || residual_.finest <= finest_residual(totals)) &&
          std::abs(totals.centre - centre_) * totals.weight <=
              16 * totals.absolute &&
          64 * square_unit_ * totals.n <= totals.squares);
}

// Takes two rows at a time, so `values` has one to spare. It is used up.
void FixedPoint::Digits::write(double* values, Index n, Lanes* terms) const {
  double own = unit;
  for (Index k = lane; k < lane + count; ++k) {
    char* first = reinterpret_cast<char*>(terms + std::size_t{k / 2} * n) +
                  k % 2 * sizeof(std::uint64_t);
    const auto store = [first](std::size_t i, std::uint64_t digit) {
      std::memcpy(first + i * sizeof(Lanes), &digit, sizeof digit);
    };
    const double per_unit = 1 / own;
    for (std::size_t i = 0; i < n; i += 2) {
      const Pair value = load_pair(values + i);
      const Pair rounded = value * per_unit + kRounder;
      const Pair rest = value - (rounded - kRounder) * own;
      std::memcpy(values + i, &rest, sizeof rest);
      const Lanes digits = whole_numbers(rounded);
      store(i, digits[0]);
      if (i + 1 < n) store(i + 1, digits[1]);
    }
    own = std::max(own * step, kLeastUnit);
  }
}

double FixedPoint::Digits::read(const Lanes* cell, std::size_t stride) const {
  double value = 0;
  double own = unit;
  for (Index k = lane; k < lane + count; ++k) {
    value += signed_lane(cell[k / 2 * stride][k % 2]) * own;
    own = std::max(own * step, kLeastUnit);
  }
  return value;
}

void FixedPoint::terms(const NodeRows& rows, Lanes* terms,
                       Index* places) const {
  const Index n = rows.n;
  const double* y = rows.y;
  if (classes_ > 0 && !grains_.weighted) {
    constexpr std::uint64_t kUpper = std::uint64_t{1} << 32;
    constexpr Lanes kOne[] = {{1, 0}, {kUpper, 0}, {0, 1}, {0, kUpper}};
    for (Index i = 0; i < n; ++i)
      terms[i] = kOne[static_cast<Index>(y[i]) % kCountsPerCell];
    for (Index i = 0; places_ > 1 && i < n; ++i)
      places[i] = static_cast<Index>(y[i]) / kCountsPerCell;
    return;
  }
  const double centre = centre_;
  // One row, and one more unit of squares.
  const Lanes one{(std::uint64_t{1} << (64 - count_bits_)) + 1, 0};
  if (classes_ > 0) {
    std::fill_n(terms, n, one);
    for (Index i = 0; i < n; ++i) places[i] = static_cast<Index>(y[i]);
  } else if (!grains_.weighted) {
    const Pair per_unit{1 / square_unit_, 1 / residual_.unit};
    for (Index i = 0; i < n; ++i) {
      const double r = y[i] - centre;
      terms[i] = whole_numbers(Pair{r * r, r} * per_unit + kRounder) + one;
    }
    if (lanes_ == 2) return;
  } else {
    const double per_unit = 1 / square_unit_;
    for (Index i = 0; i < n; ++i) {
      const double r = y[i] - centre;
      terms[i] =
          whole_numbers(Pair{rows.w[i] * r * r * per_unit, 0} + kRounder) + one;
    }
  }
  if (lanes_ % 2 == 1)
    std::fill_n(terms + std::size_t{lanes_ / 2} * n, n, Lanes{});
  Buffer<double> values(n + 1);
  values[n] = 0;
  const auto write = [&](const Digits& digits, const auto& value) {
    if (digits.count == 0) return;
    for (Index i = 0; i < n; ++i) values[i] = rows.weight(i) * value(i);
    digits.write(values.data(), n, terms);
  };
  write(residual_, [=](Index i) { return y[i] - centre; });
  write(weight_, [](Index /*i*/) { return 1.0; });
  write(response_, [=](Index i) { return y[i]; });
}

double FixedPoint::offset_of(const Buckets& all, const Totals& totals) const {
  if (classes_ > 0) return 0;
  std::vector<Lanes> whole(planes(), Lanes{});
  for (Index plane = 0; plane < planes(); ++plane) {
    Lanes sum{};
    for (Index b = 0; b < all.count; ++b)
      sum += all.cells[plane * all.stride + all.first + b];
    whole[plane] = sum;
  }
  return (residual_.read(whole.data(), 1) - totals.sum) / totals.weight;
}

void FixedPoint::read(const Buckets& buckets, const Totals& totals,
                      double offset, Histogram& histogram) const {
  std::size_t used = histogram.bins.size();
  histogram.bins.resize(used + buckets.count);
  histogram.extra.resize(histogram.bins.size() * extras_);
  Bin* bins = histogram.bins.data() + used;
  double* extra = histogram.extra.data() + used * extras_;
  used += classes_ > 0 ? read_classes(buckets, totals, bins, extra)
          : lanes_ == 2
              ? read_numbers<true>(buckets, totals, offset, bins, extra)
              : read_numbers<false>(buckets, totals, offset, bins, extra);
  histogram.bins.resize(used);
  histogram.extra.resize(used * extras_);
}

template <bool OnePlane>
Index FixedPoint::read_numbers(const Buckets& buckets, const Totals& totals,
                               double offset, Bin* bins, double* extra) const {
  constexpr double kRoom = 1 + 0x1p-30;
  const int shift = 64 - count_bits_;
  const std::uint64_t mask = (std::uint64_t{1} << shift) - 1;
  const double unit = residual_.unit;
  const double centre = centre_;
  const double square_unit = square_unit_ * kRoom;
  const bool has_extra = extras_ > 0;
  // Half a unit a row, in the sums and again in `offset`. A bound on a running
  // sum meets that on both of its sides, and takes only half of `absolute`.
  const double rounding = exact_ ? 0 : 4 * residual_.finest * totals.n;
  const double square_rounding = 2 * std::abs(offset) * rounding;
  // No row lies beyond these, which says more where most are at one of them.
  const double below = 2 * kRoom * (totals.centre - totals.lowest);
  const double above = 2 * kRoom * (totals.highest - totals.centre);
  Index used = 0;
  for (Index b = buckets.first, end = b + buckets.count; b < end; ++b) {
    const Lanes* cell = buckets.cells + b;
    const auto n = static_cast<Index>((*cell)[0] >> shift);
    const double weight =
        OnePlane || !grains_.weighted ? n : weight_.read(cell, buckets.stride);
    const double raw = OnePlane ? signed_lane((*cell)[1]) * unit
                                : residual_.read(cell, buckets.stride);
    const double sum = raw - weight * offset;
    const double squares = signed_lane((*cell)[0] & mask) * square_unit -
                           offset * (raw + sum) + square_rounding;
    const double absolute =
        std::min(above_root(weight * std::abs(squares)),
                 std::min(weight * below + sum, weight * above - sum));
    bins[used] = {b, n, weight, sum, absolute + rounding};
    if (has_extra) {
      extra[used] = OnePlane ? raw + weight * centre
                             : response_.read(cell, buckets.stride);
    }
    used += n > 0 ? 1 : 0;
  }
  return used;
}

Index FixedPoint::read_classes(const Buckets& buckets, const Totals& totals,
                               Bin* bins, double* extra) const {
  const Index classes = classes_;
  const std::size_t stride = buckets.stride;
  const double centre = totals.centre;
  Index used = 0;
  for (Index b = buckets.first, end = b + buckets.count; b < end; ++b) {
    double* own = extra + std::size_t{used} * classes;
    Index n = 0;
    double weight = 0;
    double sum = 0;
    double absolute = 0;
    double r = -centre;
    for (Index k = 0; k < classes; ++k, ++r) {
      if (grains_.weighted) {
        const Lanes* cell = buckets.cells + b + stride * k * planes();
        n += static_cast<Index>((*cell)[0] >> (64 - count_bits_));
        own[k] = weight_.read(cell, stride);
      } else {
        const Lanes& cell = buckets.cells[b + k / kCountsPerCell * stride];
        const auto count = static_cast<Index>(cell[k / 2 % 2] >> (k % 2 * 32));
        n += count;
        own[k] = count;
      }
      weight += own[k];
      sum += own[k] * r;
      absolute += own[k] * std::abs(r);
    }
    bins[used] = {b, n, weight, sum, absolute};
    used += n > 0 ? 1 : 0;
  }
  return used;
}

}  // namespace cartreg
