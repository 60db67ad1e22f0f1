#include "core/search/greedy/loss_bound.h"

#include <algorithm>
#include <cmath>

namespace cartreg {
namespace {

// A pivot below this share of its sum of squares is too much of rounding.
constexpr double kLeastPivot = 1e-6;
// The share of the response's squares that rounding may then move a loss by.
constexpr double kRounding = 1e-7;
// The pivot of a constant column. Once a row varies it, the bound falls back to
// the base's own residual.
constexpr double kNoSpread = 1e-250;
// Skipping a row loosens a bound by about one residual variance.
constexpr Index kRowsPerBound = 2;

// The least that a child pays for its terms: a penalty for each that it keeps,
// and the loss of doing without the others, which is at least that of doing
// without the strongest of them alone. `strengths` are the roots of those
// losses in the base, and added rows take at most `drift` from each.
double least_penalties(const std::array<Pair, kResponse>& strengths, int side,
                       double drift, double penalty) {
  constexpr Index kTerms = kResponse - 1;
  std::array<double, kTerms> losses;
  for (Index k = 0; k < kTerms; ++k) {
    const double strength = strengths[k + 1][side] - drift;
    losses[k] = strength > 0 ? strength * strength : 0;
  }
  double least = penalty * kTerms;
  for (const double loss : losses) {
    Index kept = 0;
#pragma GCC unroll 8
    for (const double other : losses) kept += other > loss ? 1 : 0;
    least = std::min(least, loss + penalty * kept);
  }
  return least;
}

}  // namespace

LossBound::LossBound(const RowSums& base)
    : base_(base), swept_(base.products()) {
#pragma GCC unroll 8
  for (Index k = 0; k < kResponse; ++k) {
    const double squares = base.at(k, k);
    if (k > 0 && squares == 0) {
      inverses_[k] = 1 / kNoSpread;
      for (Index a = k; a < kWidth; ++a) swept_[a][k] = 0;
      continue;
    }
    if (!(swept_[k][k] > kLeastPivot * squares + kNoSpread)) return;
    inverses_[k] = 1 / swept_[k][k];
    sweep_out(swept_, k, inverses_[k]);
  }
  known_ = true;
  least_ = std::max(0.0, swept_[kResponse][kResponse] -
                             kRounding * base.at(kResponse, kResponse));
}

// The two children share each instruction: the left one takes the rows forwards
// in one lane, and the right one backwards in the other.
void LossBound::across(const LossBound& left, const LossBound& right,
                       const RowValues& values, Run rows, double penalty,
                       Buffer<Pair>& losses) {
  // Row a of `undo` gives column a less the earlier ones. So the last row gives
  // the residual, and the others factor inverse(A).
  std::array<std::array<Pair, kWidth>, kWidth> undo;
  std::array<Pair, kWidth> inverses;
  std::array<Pair, kWidth> origin;
#pragma GCC unroll 8
  for (Index a = 0; a < kWidth; ++a) {
    inverses[a] = Pair{left.inverses_[a], right.inverses_[a]};
    origin[a] = Pair{left.base_.origin(a), right.base_.origin(a)};
#pragma GCC unroll 8
    for (Index k = 0; k < a; ++k) {
      const Pair slope =
          Pair{left.swept_[a][k], right.swept_[a][k]} * inverses[k];
      undo[a][k] = -slope;
#pragma GCC unroll 8
      for (Index b = 0; b < k; ++b) undo[a][b] -= slope * undo[k][b];
    }
  }

  const auto count = static_cast<Index>(rows.last - rows.first);
  losses.resize(count - 1);
  std::array<Pair, kResponse> sums{};
  Pair squares{};
  Pair most_removed{};
  for (Index k = 0; k + 1 < count; ++k) {
    const Index ahead = rows.first[k].position;
    const Index behind = rows.first[count - 1 - k].position;
    const Pairs first = values.read(ahead);
    const Pairs second = values.read(behind);
    std::array<Pair, kWidth> z;
#pragma GCC unroll 8
    for (Index a = 1; a < kWidth; ++a)
      z[a] = Pair{first[a / 2][a % 2], second[a / 2][a % 2]} - origin[a];
    Pair residual = z[kResponse] + undo[kResponse][0];
#pragma GCC unroll 8
    for (Index a = 1; a < kResponse; ++a) residual += undo[kResponse][a] * z[a];
    const Pair weighted =
        Pair{values.weight(ahead), values.weight(behind)} * residual;
    squares += weighted * residual;
#pragma GCC unroll 8
    for (Index a = 0; a < kResponse; ++a)
      sums[a] += a == 0 ? weighted : weighted * z[a];
    // A bound holds for later rows too.
    if (k % kRowsPerBound != 0) {
      losses[k] = losses[k - 1];
      continue;
    }
    Pair removed{};
#pragma GCC unroll 8
    for (Index a = 0; a < kResponse; ++a) {
      Pair part = sums[a];
#pragma GCC unroll 8
      for (Index b = 0; b < a; ++b) part += undo[a][b] * sums[b];
      removed += part * inverses[a] * part;
    }
    most_removed = greater(most_removed, removed);
    losses[k] = squares * (1 - kLeastPivot) - removed;
  }

  std::array<Pair, kResponse> strengths{};
#pragma GCC unroll 8
  for (Index k = 1; k < kResponse; ++k) {
    Pair variance = inverses[k];
#pragma GCC unroll 8
    for (Index a = k + 1; a < kResponse; ++a)
      variance += undo[a][k] * undo[a][k] * inverses[a];
    const Pair square = undo[kResponse][k] / variance * undo[kResponse][k];
    strengths[k] = Pair{std::sqrt(square[0]), std::sqrt(square[1])};
  }
  Pair unmoved{};
  Pair moved{-kInfinity, -kInfinity};
  for (const int side : {0, 1}) {
    const LossBound& bound = side == 0 ? left : right;
    if (!bound.known_) continue;
    const double drift = std::sqrt(most_removed[side]);
    unmoved[side] = bound.least_ + least_penalties(strengths, side, 0, penalty);
    moved[side] =
        bound.least_ + least_penalties(strengths, side, drift, penalty);
  }
  for (Pair& loss : losses) loss = greater(loss + moved, unmoved);
}

}  // namespace cartreg
