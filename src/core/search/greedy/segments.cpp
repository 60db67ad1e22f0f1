#include "core/search/greedy/segments.h"

#include <algorithm>
#include <utility>

#include "core/search/greedy/loss_bound.h"
#include "core/search/greedy/sorted_search.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

// A segment of sorted rows has about a third as many as the smaller child, so
// that the child's equation changes little along it.
Index sorted_length(Index before, Index after) {
  return std::clamp<Index>(std::min(before / 3, after / 4), 12, 512);
}

}  // namespace

// No split is made for a gain below 0, and each scan rounds in its own way.
double floor_under(const LinearNode& node, double reached) {
  return node.tie_with(node.tie_with(node.tie_with(std::max(reached, 0.0))));
}

Segments::Segments(const LinearNode& node, Index column, Run sorted)
    : node_(node), column_(column), values_(node.loss.values(column)) {
  while (sorted.last != sorted.first &&
         (sorted.last - 1)->rank == SortedColumns::kMissingRank) {
    missing_.sums.add(values_, (--sorted.last)->position);
  }
  segments_.reserve(32);
  append_sorted(sorted, 0);
}

Segments::Segments(const LinearNode& node, Index column, const Buckets& buckets,
                   const Pack* packs)
    : node_(node),
      column_(column),
      values_(node.loss.values(column)),
      packs_(packs),
      slot_(buckets.slot_of(column)) {
  std::vector<RowSums> sums(kBuckets);
  const RowValues values = values_;
  for (Index i = 0, n = node.n, slot = slot_; i < n; ++i)
    sums[packs[i][slot]].add(values, i);
  missing_.sums = sums[kMissingBucket];
  const BucketedColumn& bucketed = buckets.column(column);
  segments_.reserve(bucketed.count);
  for (Index b = 0; b < bucketed.count; ++b) {
    if (sums[b].n == 0) continue;
    const Span& span = bucketed.spans[b];
    segments_.push_back(
        {sums[b], {}, span.lowest < span.highest ? kNaN : span.lowest, b});
  }
}

// `before` rows come before these. Equal values stay together.
void Segments::append_sorted(Run rows, Index before) {
  const Index observed = node_.n - missing_.sums.n;
  const RowValues values = values_;
  for (const Entry* first = rows.first; first != rows.last;) {
    const Entry* last = first + std::min<std::ptrdiff_t>(
                                    sorted_length(before, observed - before),
                                    rows.last - first);
    while (last != rows.last && last->rank == (last - 1)->rank) ++last;
    Segment& segment = segments_.emplace_back();
    segment.rows = {first, last};
    segment.sums.set(values, static_cast<Index>(last - first),
                     [=](Index k) { return first[k].position; });
    if (first->rank == (last - 1)->rank)
      segment.value = node_.loss.rows().x(column_, first->position);
    before += segment.sums.n;
    first = last;
  }
}

// Calls visit(i, left, right) with the rows on each side of segment i: once, or
// with the missing ones on each side in turn.
template <class Visit>
void Segments::walk(Visit&& visit) const {
  const std::size_t count = segments_.size();
  const int sweeps = missing_.sums.n > 0 ? 2 : 1;
  std::vector<RowSums> rights;  // the last segment's first
  rights.reserve(count);
  for (int k = 0; k < sweeps && count > 0; ++k) {
    rights.assign(1, k == 0 ? missing_.sums : RowSums());
    for (std::size_t i = count - 1; i > 0; --i)
      rights.emplace_back(rights.back()).add(segments_[i].sums);
    RowSums left = k == 0 ? RowSums() : missing_.sums;
    for (std::size_t i = 0; i < count; left.add(segments_[i++].sums))
      visit(i, left, rights[count - 1 - i]);
  }
}

double Segments::reach(double rival) {
  const LinearError& loss = node_.loss;
  double best = -kInfinity;
  walk([&](std::size_t i, const RowSums& left, const RowSums& right) {
    Segment& segment = segments_[i];
    if (!segment.is_sorted() && !segment.is_constant()) {
      const double cap = loss.summary.loss - LossBound(left).least() -
                         LossBound(right).least();
      segment.cap = std::max(segment.cap, cap);
      if (cap < floor_under(node_, std::max(rival, best))) return;
    }
    if (right.n == 0) return;
    RowSums through = left;
    through.add(segment.sums);
    const Cut<LinearError::Part> cut{0, false, loss.close(through),
                                     loss.close(right)};
    if (!node_.admits(cut)) return;
    segment.edge = std::max(segment.edge, loss.gain(cut.left, cut.right));
    best = std::max(best, segment.edge);
  });
  return best;
}

// Whether a cut in bucket i, or at either end of it, may gain `floor`.
bool Segments::matters(std::size_t i, double floor) const {
  return segments_[i].cap >= floor || segments_[i].edge >= floor ||
         (i > 0 && segments_[i - 1].edge >= floor);
}

Index Segments::open_rows(double floor) const {
  Index rows = 0;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    if (matters(i, floor) && !segments_[i].is_constant())
      rows += segments_[i].sums.n;
  }
  return rows;
}

void Segments::open(double floor) {
  std::array<bool, kBuckets> kept{};
  std::array<std::uint8_t, kBuckets> wanted{};
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    kept[segment.bucket] = matters(i, floor);
    wanted[segment.bucket] =
        kept[segment.bucket] && !segment.is_constant() ? 1 : 0;
  }
  const Index count = open_rows(floor);
  const std::vector<Segment> buckets = std::exchange(segments_, {});
  if (std::find(kept.begin(), kept.end(), true) == kept.end()) return;

  Buffer<Keyed> found(2 * std::size_t{count});
  for (Index i = 0, k = 0; k < count; ++i) {
    found[k].id = i;
    k += wanted[packs_[i][slot_]];
  }
  for (Index k = 0; k < count; ++k)
    found[k].key = node_.loss.rows().x(column_, found[k].id);
  sort_by_key(found.data(), found.data() + count, count);
  opened_.resize(count);
  for (Index k = 0, rank = 0; k < count; ++k) {
    rank += static_cast<Index>(k > 0 && found[k - 1].key < found[k].key);
    opened_[k] = {found[k].id, rank};
  }

  const Entry* next = opened_.data();
  Index before = 0;
  for (auto first = buckets.begin(); first != buckets.end();) {
    const auto last = std::find_if(first + 1, buckets.end(), [&](auto& other) {
      return kept[other.bucket] != kept[first->bucket] ||
             (kept[other.bucket] &&
              (other.is_constant() || first->is_constant()));
    });
    Segment joined;
    for (auto one = first; one != last; ++one) joined.sums.add(one->sums);
    if (wanted[first->bucket] != 0) {
      append_sorted({next, next + joined.sums.n}, before);
      next += joined.sums.n;
    } else {
      if (kept[first->bucket]) joined.value = first->value;
      segments_.push_back(joined);
    }
    before += joined.sums.n;
    first = last;
  }
}

bool Segments::screen(double floor) {
  const LinearError& loss = node_.loss;
  const double most_loss = loss.summary.loss - floor;
  const Index fewest = std::max(node_.settings.min_leaf, loss.kFewestRows);
  // By segment, whether the cut after each row is left. Empty if none is.
  std::vector<std::vector<bool>> left_in(segments_.size());
  Buffer<Pair> losses;
  walk([&](std::size_t i, const RowSums& left, const RowSums& right) {
    const Segment& segment = segments_[i];
    if (!segment.is_sorted() || segment.is_constant()) return;
    const LossBound left_bound(left);
    const LossBound right_bound(right);
    if (left_bound.least() + right_bound.least() > most_loss) return;
    LossBound::across(left_bound, right_bound, values_, segment.rows,
                      loss.penalty(), losses);
    const Index count = segment.sums.n;
    for (Index k = 0; k + 1 < count; ++k) {
      if (losses[k][0] + losses[count - 2 - k][1] > most_loss ||
          segment.rows.first[k].rank == segment.rows.first[k + 1].rank ||
          left.n + k + 1 < fewest || right.n + count - k - 1 < fewest) {
        continue;
      }
      left_in[i].resize(count);
      left_in[i][k] = true;
    }
  });

  // A cut needs the values on both sides of it, which joined buckets lack. They
  // were joined because no cut beside them can win.
  const auto has_values = [&](std::size_t i) {
    return i == segments_.size() || segments_[i].is_sorted() ||
           segments_[i].is_constant();
  };
  bool cut_before = false;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    const bool cut_after =
        segment.edge >= floor && has_values(i) && has_values(i + 1);
    if (segment.is_constant() ||
        !(cut_before || cut_after || !left_in[i].empty())) {
      atoms_.push_back({&segment, 0, false});
    } else {
      left_in[i].resize(segment.sums.n);
      for (Index k = 0; k < segment.sums.n; ++k)
        atoms_.push_back(
            {nullptr, segment.rows.first[k].position, left_in[i][k]});
    }
    atoms_.back().separates = cut_before = cut_after;
  }
  if (missing_.sums.n > 0) atoms_.push_back({&missing_, 0, false});
  return std::any_of(atoms_.begin(), atoms_.end(),
                     [](const Atom& atom) { return atom.separates; });
}

double Segments::value(Index i) const {
  const Atom& atom = atoms_[i];
  return atom.whole != nullptr ? atom.whole->value
                               : node_.loss.rows().x(column_, atom.position);
}

void Segments::add(const LinearError& /*loss*/, LinearError::Side& side,
                   Index i) const {
  const Atom& atom = atoms_[i];
  if (atom.whole != nullptr) {
    side.add(atom.whole->sums);
  } else {
    side.add(values_, atom.position);
  }
}

}  // namespace cartreg
