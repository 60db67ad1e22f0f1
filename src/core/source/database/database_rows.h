// The row source for rows in a database.
//
// Every query is a pass over the table, so it runs as few as it can. A node's
// totals follow from its bucket sums, a leaf's from its parent's, and the
// larger of two siblings from the smaller and their parent, wherever rounding
// allows.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "core/search/row_source.h"
#include "core/search/settings.h"
#include "core/source/database/database_column.h"

namespace cartreg {

// What is known of a table before a tree is grown on it.
struct TableSummary {
  Table table;
  std::vector<Index> buckets;  // by column, with a last one for missing values
  double mean = 0;             // of the responses, roughly
  Span responses{};
  bool weighted = false;
  // What the loss will ask for. Buckets are summed before it does.
  Extra extra = Extra::kNothing;
};

// Throws `TableChanged` if the database's results disagree.
class DatabaseRows final : public RowSource {
 public:
  DatabaseRows(Database& database, TableSummary summary,
               const Settings& settings, QueryLimit query_limit);

  const Table& table() const override { return summary_.table; }
  OpenNode root() override;
  std::size_t batch_size() const override;
  void total(Batch nodes, const Workers& workers) override;
  void sum_buckets(Batch nodes, Extra extra, const Workers& workers) override;
  void open_buckets(Batch nodes, const Workers& workers) override;
  void sum_losses(Batch nodes, const LossFunction& loss,
                  const Workers& workers) override;
  void divide(Batch nodes, const Workers& workers) override;

 private:
  struct NodeSums {
    NodeCentre at;
    Index n = 0;
    Span responses{};            // holds them all, but may be wider
    std::vector<Cells> columns;  // keyed by bucket; empty unless summed
    Cell whole;  // a leaf's sums, if its parent's search gave them
    // The squares of the nearest node that was summed from its rows, which the
    // rounding of these sums is in proportion to.
    double scale = 0;
    NodeSums* parent = nullptr;  // if this node is to be found by subtraction
    NodeSums* sibling = nullptr;
  };

  NodeSums& sums_of(const OpenNode& open_node) {
    return sums_.at({open_node.begin, open_node.end});
  }
  void sum(const std::vector<NodeSums*>& nodes, Monitor& monitor);
  void sum_columns(const std::vector<NodeSums*>& nodes, Index first,
                   Index last);
  void subtract(NodeSums& node);
  bool total_from_sums(SplitSearch& split_search);
  void total_from_rows(std::vector<SplitSearch*> nodes, Monitor& monitor);
  bool accept_totals(SplitSearch& split_search, const Cell& cell);
  void inherit(NodeSums& child, Cell sums, const NodeSums& parent) const;
  bool keeps_digits(double squares, double scale, double shrinking) const;
  Index buckets_of(Index first, Index last) const;

  Database& database_;
  TableSummary summary_;
  const Settings& settings_;
  QueryLimit query_limit_;
  std::map<std::pair<Index, Index>, NodeSums> sums_;
  std::vector<std::vector<Span>> spans_;  // by column and bucket, at the root
  std::vector<DatabaseNode> searched_;
  std::size_t kept_ = 0;  // nodes whose sums are kept for their children
};

}  // namespace cartreg
