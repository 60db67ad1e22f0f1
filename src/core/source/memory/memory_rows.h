// The row source for rows in memory.
#pragma once

#include <optional>

#include "core/data/buckets.h"
#include "core/search/greedy/sorted_search.h"
#include "core/search/row_source.h"
#include "core/search/settings.h"
#include "core/source/memory/accelerator.h"

namespace cartreg {

// Owns a copy of the rows of a tree or a branch, and reorders it so that every
// node is a range. Threads may work on different nodes at once.
class MemoryRows final : public LocalRows {
 public:
  // Without `buckets` the rows are searched by sorting, starting from `sorted`
  // if that is given. With them it needs `workers`.
  MemoryRows(const Sample& sample, const Settings& settings, Rows rows,
             const Buckets* buckets = nullptr, Packs packs = {},
             std::shared_ptr<SortedColumns> sorted = {},
             Accelerator* accelerator = nullptr,
             const Workers* workers = nullptr);

  const Table& table() const override { return *cases_.table; }
  OpenNode root() override;
  void total(Batch nodes, const Workers& workers) override;
  void sum_buckets(Batch nodes, Extra extra, const Workers& workers) override;
  void open_buckets(Batch nodes, const Workers& workers) override;
  void sum_losses(Batch nodes, const LossFunction& loss,
                  const Workers& workers) override;
  bool differ(const OpenNode& open_node) const override;
  void divide(Batch nodes, const Workers& workers) override;
  Rows take_rows() override { return std::move(cases_.row); }

  NodeRows rows(const OpenNode& open_node) const override {
    return cases_.range(open_node.begin, open_node.end);
  }
  bool suits_buckets(const OpenNode& open_node) const override;
  BucketedRows bucketed(const OpenNode& open_node) const override {
    return {rows(open_node), *buckets_, packs_, open_node.begin, kernels_};
  }
  const Buckets& buckets() const override { return *buckets_; }
  const Pack* packs(const OpenNode& open_node, Index pack) const override {
    return packs_[pack].data() + open_node.begin;
  }

 private:
  void order_by_response(const Workers& workers);
  bool is_accelerated(const OpenNode& open_node) const;
  BucketSums sum(const OpenNode& open_node, const FixedPoint& scale,
                 const Workers& workers) const;
  void divide_sorted(const SplitSearch& node, bool goes_on,
                     const Workers& workers);
  void pass_on_sums(SplitSearch& node, const Workers& workers) const;

  const Settings& settings_;
  Cases cases_;

  const Buckets* buckets_;
  Packs packs_;
  std::shared_ptr<SortedColumns> sorted_;
  Accelerator* accelerator_;
  Kernels kernels_;
  std::optional<Grains> grains_;  // found when the root is summed
};

// A sample's columns: bucketed if it is large, and sorted otherwise.
class MemoryStore final : public RowStore {
 public:
  MemoryStore(const Sample& sample, const Settings& settings,
              const Workers& workers,
              std::unique_ptr<Accelerator> accelerator = nullptr);

  bool has_missing(Index column) const override;
  std::unique_ptr<RowSource> source(const Rows& rows, bool last,
                                    const Workers& workers) override;

 private:
  const Sample& sample_;
  const Settings& settings_;
  std::unique_ptr<Accelerator> accelerator_;
  std::optional<Buckets> buckets_;
  Packs packs_;
  std::shared_ptr<SortedColumns> sorted_;
};

}  // namespace cartreg
