#include "core/source/gpu/bucket_cells.h"

#include <cmath>

namespace cartreg::gpu {
namespace {

// Words beyond the range of a double are there for other nodes, and hold 0.
std::vector<double> units_of(int quantum, Index limbs) {
  std::vector<double> units;
  for (int power = quantum; units.size() < limbs; power += 32)
    units.push_back(std::ldexp(1.0, std::min(power, 1023)));
  return units;
}

double value_of(const Index* words, const std::vector<double>& units) {
  double sum = 0;
  for (const double unit : units) sum += *words++ * unit;
  return sum;
}

// The bits from the last of `least` to the first of `total`.
int bits_between(double least, double total) {
  return std::ilogb(total) - std::ilogb(least) + 53;
}

// With two bits to spare, since a total may be just short of a power of two.
Index limbs_for(int bits) { return (bits + 2 + 31) / 32; }

int quantum_for(double total, int bits) {
  return std::max(total > 0 ? std::ilogb(total) - bits : 0, -1074);
}

}  // namespace

FixedPointScale CellFormat::admit(const Totals& totals, const Extent& extent) {
  const int bits = bits_between(extent.lightest, totals.weight);
  limbs_ = std::max(limbs_, limbs_for(bits));
  FixedPointScale fixed_point{totals.centre, quantum_for(totals.absolute, bits),
                              quantum_for(totals.weight, bits), 0};
  if (extra_ == Extra::kResponses) {
    const int range =
        extent.sum > 0 ? bits_between(extent.faintest, extent.sum) : 0;
    extra_limbs_ = std::max(extra_limbs_, limbs_for(range));
    fixed_point.extra = quantum_for(extent.sum, range);
  } else if (extra_ == Extra::kClasses) {
    // Without weights, a class's sum is a count.
    extra_limbs_ = weighted_ ? limbs_ : 1;
    fixed_point.extra = weighted_ ? fixed_point.weight : 0;
  }
  return fixed_point;
}

Words CellFormat::words() const {
  const Index extra_at = 1 + limbs_ * (weighted_ ? 3 : 2);
  if (extra_ == Extra::kClasses)
    return {limbs_, extra_at, extra_limbs_, extra_at + classes_ * extra_limbs_};
  return {limbs_, extra_at, 0, extra_at + extra_limbs_};
}

std::vector<Band> CellFormat::bands(const std::vector<Index>& first_cell,
                                    std::size_t local_bytes) const {
  const auto fits = [&](Index first, Index end) {
    return std::size_t{first_cell[end] - first_cell[first]} * words().all *
               sizeof(Index) <=
           local_bytes;
  };
  std::vector<Band> all;
  for (Index j = 0; j + 1 < first_cell.size(); ++j) {
    if (!all.empty() && fits(all.back().first, j + 1)) {
      ++all.back().columns;
    } else {
      all.push_back({j, 1, fits(j, j + 1) ? 1U : 0U});
    }
  }
  return all;
}

CellReader::CellReader(const CellFormat& format,
                       const FixedPointScale& fixed_point)
    : format_(format),
      residual_(units_of(fixed_point.residual, format.limbs_)),
      weight_(units_of(fixed_point.weight, format.limbs_)),
      extra_(units_of(fixed_point.extra, format.extra_limbs_)) {}

Index CellReader::append(const Index* cells, Index count, Index bucket,
                         Histogram& histogram) const {
  const Words words = format_.words();
  Index rows = 0;
  for (; count > 0; --count, ++bucket, cells += words.all) {
    const Index n = cells[0];
    if (n == 0) continue;
    const double above = value_of(cells + 1, residual_);
    const double below = value_of(cells + 1 + words.limbs, residual_);
    histogram.bins.push_back(
        {bucket, n,
         format_.weighted_ ? value_of(cells + 1 + 2 * words.limbs, weight_) : n,
         above - below,
         (above + below + n * residual_[0]) * (1 + 4 * kEpsilon)});
    for (Index at = words.extra_at; at < words.all; at += format_.extra_limbs_)
      histogram.extra.push_back(value_of(cells + at, extra_));
    rows += n;
  }
  return rows;
}

}  // namespace cartreg::gpu
