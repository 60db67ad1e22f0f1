// Where a tree's rows are: in memory, on a device or in a database.
//
// The search sees only sums, and the few rows near a cut. For a batch of nodes
// it asks for their totals, then for their bucket sums, then to have some
// buckets opened, and at last to have the nodes divided. All is in working
// units.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/data/bucketed_rows.h"
#include "core/data/histogram.h"
#include "core/data/totals.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

class CompactColumns;
struct KnownSums;
class LocalRows;
class LossFunction;
class RowMajorColumns;
class SortedColumns;

// A node yet to be searched. If the rows were laid out leaf by leaf it would
// hold those from `begin` to `end`, so that range names it.
struct OpenNode {
  Index begin = 0;
  Index end = 0;
  Index depth = 0;
  Bounds bounds;
  double value = kNaN;  // as its parent's search found it, before any bounds
  LocalRows* memory = nullptr;            // null while its rows are elsewhere
  std::shared_ptr<SortedColumns> sorted;  // null while on the bucket path
  std::shared_ptr<const CompactColumns> compact = nullptr;  // an ancestor's
  std::shared_ptr<KnownSums> known = nullptr;  // kept by its source
  const RowMajorColumns* by_row = nullptr;     // the table, if it was copied so

  Index size() const { return end - begin; }
};

// The best split of a node, and the left and right child that it makes.
struct Choice {
  Split split;
  double gain;
  Index left_rows;
  std::array<double, 2> values;
};

// A node on its way between the search and the source.
struct SplitSearch {
  OpenNode open_node;
  Totals totals;
  std::vector<Histogram> columns;
  Node node;
  std::vector<double> shares;    // the node's, of any classes
  std::optional<Choice> choice;  // empty for a leaf
  std::array<OpenNode, 2> children;
};

// Some nodes, none of which lies below another. Borrows the pointers.
class Batch {
 public:
  Batch(const std::vector<SplitSearch*>& nodes)
      : first_(nodes.data()), size_(nodes.size()) {}
  Batch(SplitSearch* const& node) : first_(&node), size_(1) {}

  SplitSearch* const* begin() const { return first_; }
  SplitSearch* const* end() const { return first_ + size_; }
  std::size_t size() const { return size_; }
  SplitSearch& operator[](std::size_t i) const { return *first_[i]; }

 private:
  SplitSearch* const* first_;
  std::size_t size_;
};

// The rows of one tree. Nodes in memory come one to a batch, from any thread.
// Others come a level at a time (two at a time under `max_leaves`), from the
// thread that asked for the tree. No batch is empty.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Describes the columns. Only rows in memory need have values.
  virtual const Table& table() const = 0;
  virtual OpenNode root() = 0;

  // The most nodes that it wants to be asked about at once.
  virtual std::size_t batch_size() const { return SIZE_MAX; }

  // Sets `totals`, with their `classes` if the table has any.
  virtual void total(Batch nodes, const Workers& workers) = 0;

  // Sets `columns`. Each level of a category gets a bin of its own.
  virtual void sum_buckets(Batch nodes, Extra extra,
                           const Workers& workers) = 0;

  // For each column with `open` bins, either sets its `rows`, or puts finer
  // bins in the place of those and will be asked again.
  virtual void open_buckets(Batch nodes, const Workers& workers) = 0;

  // Sets the `loss` of each `node`, about its `value`. Only some losses ask,
  // and only about nodes that may stay leaves.
  virtual void sum_losses(Batch nodes, const LossFunction& loss,
                          const Workers& workers) = 0;

  // Whether the rows of a node without a split differ in any column. That only
  // says why it is a leaf, so a source that cannot tell assumes it.
  virtual bool differ(const OpenNode& /*open_node*/) const { return true; }

  // Applies each `choice`. It may hand any of the `children` over to memory, by
  // pointing them to rows that it owns.
  virtual void divide(Batch nodes, const Workers& workers) = 0;

  // Gives up the rows of the grown tree, leaf by leaf, or none if it does not
  // hold them so.
  virtual Rows take_rows() { return {}; }
};

// A source whose rows are in memory, so that a splitter may read them.
class LocalRows : public RowSource {
 public:
  virtual NodeRows rows(const OpenNode& open_node) const = 0;

  // Whether the node is searched faster by buckets than by sorting.
  virtual bool suits_buckets(const OpenNode& open_node) const = 0;
  virtual BucketedRows bucketed(const OpenNode& open_node) const = 0;
  virtual const Buckets& buckets() const = 0;
  virtual const Pack* packs(const OpenNode& open_node, Index pack) const = 0;
};

// A sample, prepared once for a tree and all its folds.
class RowStore {
 public:
  virtual ~RowStore() = default;

  virtual bool has_missing(Index column) const = 0;

  // Some of the sample's rows, perhaps with repeats. Threads may ask at once.
  // The `last` request, if it is for `Sample::rows()` itself, may use up the
  // preparation instead of copying it.
  virtual std::unique_ptr<RowSource> source(const Rows& rows, bool last,
                                            const Workers& workers) = 0;
};

}  // namespace cartreg
