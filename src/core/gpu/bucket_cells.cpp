#include "core/gpu/bucket_cells.h"

#include <cmath>

namespace cartreg::gpu {
namespace {

// Counts of 2^quantum, as doubles.
class FixedPoint {
 public:
  // Words beyond the range of a double are there for other nodes, and hold 0.
  FixedPoint(int quantum, Index limbs) : units_(limbs) {
    for (Index k = 0; k < limbs; ++k)
      units_[k] =
          std::ldexp(1.0, std::min(quantum + 32 * static_cast<int>(k), 1023));
  }

  double unit() const { return units_[0]; }
  double operator()(const Index* words) const {
    double sum = 0;
    for (std::size_t k = 0; k < units_.size(); ++k) sum += words[k] * units_[k];
    return sum;
  }

 private:
  std::vector<double> units_;
};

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

Quanta CellFormat::admit(const Totals& totals, const Extent& extent) {
  const int bits = bits_between(extent.lightest, totals.weight);
  limbs_ = std::max(limbs_, limbs_for(bits));
  Quanta quanta{totals.centre, quantum_for(totals.absolute, bits),
                quantum_for(totals.weight, bits), 0};
  if (extra_ == Extra::kResponses) {
    const int range =
        extent.sum > 0 ? bits_between(extent.faintest, extent.sum) : 0;
    response_limbs_ = std::max(response_limbs_, limbs_for(range));
    quanta.response = quantum_for(extent.sum, range);
  }
  return quanta;
}

Index CellFormat::read(const Index* cells, Index count, const Quanta& quanta,
                       Histogram& histogram) const {
  const FixedPoint residual(quanta.residual, limbs_);
  const FixedPoint weight(quanta.weight, limbs_);
  const FixedPoint response(quanta.response, response_limbs_);
  histogram.has_missing = cells[std::size_t{count - 1} * words()] > 0;
  histogram.bins.reserve(std::min<Index>(count, 256));
  Index rows = 0;
  for (Index bucket = 0; bucket < count; ++bucket, cells += words()) {
    const Index n = cells[0];
    if (n == 0) continue;
    const double above = residual(cells + 1);
    const double below = residual(cells + 1 + limbs_);
    histogram.bins.push_back(
        {bucket, n, weighted_ ? weight(cells + 1 + 2 * limbs_) : n,
         above - below,
         (above + below + n * residual.unit()) * (1 + 4 * kEpsilon)});
    if (extra_ == Extra::kResponses)
      histogram.extra.push_back(response(cells + responses_at()));
    rows += n;
  }
  return rows;
}

std::vector<Band> CellFormat::bands(const std::vector<Index>& first_cell,
                                    std::size_t local_bytes) const {
  const auto fits = [&](Index first, Index end) {
    return std::size_t{first_cell[end] - first_cell[first]} * words() *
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

}  // namespace cartreg::gpu
