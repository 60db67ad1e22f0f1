#include "core/source/memory/move_rows.h"

#include <bitset>

namespace cartreg {
namespace {

// A bit for each row that goes left. Values are read only in the cut's own
// cell.
Buffer<Word> left_rows(const BucketedRows& node, const Split& split,
                       const Workers& workers) {
  constexpr Index kRows = 2048;
  const Index j = split.column;
  const BucketedColumn& column = node.buckets.column(j);
  BucketSet left;
  BucketSet divided;
  bool divides = column.count == 0;
  if (divides) divided.add(0);
  for (Index b = 0; b < column.count; ++b) {
    const bool goes_left = split.goes_left(column.spans[b].lowest);
    if (goes_left != split.goes_left(column.spans[b].highest)) {
      divided.add(b);
      divides = true;
    } else if (goes_left) {
      left.add(b);
    }
  }
  if (split.missing_left) left.add(kMissingBucket);

  const std::uint16_t* cells = node.buckets.cells(j);
  const int cut_cell = column.grid.cell(split.threshold);
  Buffer<Word> bits(words_for(node.rows.n));
  workers.for_blocks(node.rows.n, kRows, [&](Index first, Index n) {
    Word* own = bits.data() + first / 64;
    node.find(j, left, first, n, own);
    if (!divides) return;
    std::array<Word, kRows / 64> unsure;
    node.find(j, divided, first, n, unsure.data());
    each_bit(unsure.data(), n, [&](Index i) {
      const Index row = node.rows.row[first + i];
      const bool goes_left = split.levels.empty() && cells[row] != cut_cell
                                 ? cells[row] < cut_cell
                                 : split.goes_left(node.rows.x(j, first + i));
      own[i / 64] |= static_cast<Word>(goes_left) << (i % 64);
    });
  });
  return bits;
}

// Each thread splits a part of the rows. The first part's left rows are then in
// their place, and all others are copied to theirs.
class Mover {
 public:
  Mover(const Word* bits, std::size_t n, Kernels kernels, std::size_t parts)
      : bits_(bits), kernels_(kernels), starts_(parts + 1), lefts_(parts + 1) {
    for (std::size_t k = 0; k < parts; ++k) {
      const std::size_t end = words_for(n) * (k + 1) / parts;
      starts_[k + 1] = std::min(64 * end, n);
      lefts_[k + 1] = lefts_[k];
      for (std::size_t word = starts_[k] / 64; word < end; ++word)
        lefts_[k + 1] += std::bitset<64>(bits[word]).count();
    }
  }

  template <class T>
  void move(T* items, const Workers& workers) const {
    const std::size_t parts = starts_.size() - 1;
    // Room for a part's left rows, and then its right ones.
    Buffer<T> spare(starts_.back() - lefts_[1] + 2 * parts * Kernels::kOverrun);
    const auto right_of = [&](std::size_t k) {
      return spare.data() + (starts_[k] + (lefts_[k + 1] - lefts_[k]) -
                             lefts_[1] + 2 * k * Kernels::kOverrun);
    };
    const auto left_of = [&](std::size_t k) {
      return k == 0 ? items
                    : right_of(k) - Kernels::kOverrun -
                          (lefts_[k + 1] - lefts_[k]);
    };
    workers.for_each(parts, [&](std::size_t k) {
      kernels_.split<sizeof(T)>(items + starts_[k], starts_[k + 1] - starts_[k],
                                bits_ + starts_[k] / 64, left_of(k),
                                right_of(k));
    });
    workers.for_each(parts, [&](std::size_t k) {
      const std::size_t left = lefts_[k + 1] - lefts_[k];
      if (k > 0) std::copy_n(left_of(k), left, items + lefts_[k]);
      std::copy_n(right_of(k), starts_[k + 1] - starts_[k] - left,
                  items + lefts_.back() + (starts_[k] - lefts_[k]));
    });
  }

 private:
  const Word* bits_;
  Kernels kernels_;
  std::vector<std::size_t> starts_;  // of each part
  std::vector<std::size_t> lefts_;   // the left rows before each
};

}  // namespace

void move_rows(const BucketedRows& node, const Split& split, Cases& cases,
               Packs* packs, const Workers& workers) {
  const std::size_t n = node.rows.n;
  const Buffer<Word> bits = left_rows(node, split, workers);
  const std::size_t count = packs != nullptr ? packs->size() : 0;
  const std::size_t arrays = count + (cases.w.empty() ? 2 : 3);
  // Sharing an array costs more copying, so only threads to spare do that.
  const Workers team(workers.monitor(),
                     std::clamp<std::size_t>(workers.threads() / arrays, 1,
                                             n / Workers::kWorthSharing + 1));
  const Mover mover(bits.data(), n, node.kernels, team.threads());
  workers.for_each(arrays, [&](std::size_t k) {
    if (k < count) {
      mover.move((*packs)[k].data() + node.first, team);
    } else if (k + 1 < arrays) {
      mover.move((k == count ? cases.y : cases.w).data() + node.first, team);
    } else {
      mover.move(cases.row.data() + node.first, team);
    }
  });
}

}  // namespace cartreg
