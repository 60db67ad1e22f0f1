// The work on one node: summarise it, find its split, and divide its rows.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/data/buckets.h"
#include "core/search/sorted_search.h"

namespace cartreg {

// A node yet to be searched or divided.
struct Bud {
  Index begin;  // its range of positions
  Index end;
  Index depth;
  Bounds bounds;
  std::shared_ptr<SortedColumns> sorted;  // null while on the bucket path

  Index size() const { return end - begin; }
};

struct Examined {
  Node node;
  std::optional<Choice> choice;  // empty for a leaf
};

// Whether a node of this size, at this depth, is searched faster by buckets.
bool suits_buckets(const Settings& settings, const Table& table, Index rows,
                   Index depth);

// Owns one tree's rows. Threads may work on different buds at once.
class Splitter {
 public:
  // `buckets` is null if the root is sorted.
  Splitter(const Sample& sample, const Settings& settings, Rows rows,
           const Buckets* buckets, Packs packs);

  // May move the bud to the sorted path.
  Examined examine(Bud& bud, const Workers& workers) const;

  std::array<Bud, 2> divide(const Bud& bud, const Choice& choice,
                            const Workers& workers);

  Index width() const { return cases_.table->width(); }

 private:
  template <class Loss>
  std::optional<Choice> search(const NodeContext<Loss>& node, Bud& bud,
                               const Workers& workers) const;

  Sides sides(const Bud& bud, const Split& split) const;

  const Settings& settings_;
  Cases cases_;
  const Buckets* buckets_;
  Packs packs_;
};

}  // namespace cartreg
