// Grows a tree greedily.
#pragma once

#include <optional>
#include <vector>

#include "core/data/buckets.h"
#include "core/search/settings.h"
#include "core/search/sorted_search.h"
#include "core/tree/tree.h"

namespace cartreg {

// The sample with its columns prepared for searching: bucketed if it is large,
// and sorted otherwise. The folds of a cross-validation share one forester.
class Forester {
 public:
  Forester(const Sample& sample, const Settings& settings,
           const Workers& workers);

  bool has_missing(Index column) const;

  // Grows a tree on some of the sample's rows, in working units. The result is
  // the same for any number of workers. Advances the monitor by the rows.
  Tree grow(const Rows& rows, const Workers& workers) const;

  // The same for all the rows, using up the preparation instead of copying it.
  Tree grow_last(const Workers& workers);

 private:
  const Sample& sample_;
  const Settings& settings_;
  std::optional<Buckets> buckets_;
  Packs packs_;
  std::optional<SortedColumns> sorted_;
};

}  // namespace cartreg
