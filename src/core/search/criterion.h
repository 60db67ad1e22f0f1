// A loss as the rest of the core sees it. search/examine.h makes one of these
// from each type of loss, and criterion.cpp lists them by name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/leaf/leaves.h"
#include "core/loss/loss.h"
#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

struct CandidateSplit {
  Split split;
  double left_loss;
  double right_loss;
  Index omitted = 0;  // levels left out of a set that is too long to list
};

// What the search weighs at one node, for teaching.
struct Weighing {
  Summary unsplit;  // without any bounds
  // The legal splits, by column and then by cut.
  std::vector<CandidateSplit> candidates;
  std::optional<CandidateSplit> given;
};

class Criterion {
 public:
  virtual ~Criterion() = default;

  // The loss of predicting `value` for one response of weight 1.
  virtual double row_loss(double y, double value) const = 0;

  // The same for a row of the sample, and what a node predicts for it.
  virtual double loss_at(const Tree& tree, Index node, const Sample& sample,
                         Index row) const {
    return row_loss(sample.y(row), tree.predict(node, sample.table(), row));
  }

  // What cross-validation scores such a row by, and what its errors are shares
  // of, if the tree's losses are shares of `unit`.
  virtual double score_at(const Tree& tree, Index node, const Sample& sample,
                          Index row) const {
    return row_loss(sample.y(row), tree.predict(node, sample.table(), row));
  }
  virtual double score_unit(const Tree& /*tree*/, double unit) const {
    return unit;
  }

  // How fast a response's loss falls as `value` rises, just above that value if
  // `up` and else just below, times any factor that depends on it alone.
  virtual double pull(double y, double value, bool /*up*/) const {
    return y - value;
  }

  // The power of the response's unit that the loss is measured in.
  virtual double degree() const = 0;

  // Whether every response has a finite loss about this prediction.
  virtual bool can_predict(double /*value*/) const { return true; }

  virtual bool uses_buckets() const { return false; }

  // Whether the bucket path wants rows in the order of their responses.
  virtual bool orders_rows() const { return false; }

  // Sets the `node` and `choice` of each. May move an open node to the sorted
  // path.
  virtual void examine(RowSource& source, Batch nodes, const Settings& settings,
                       const Workers& workers) const = 0;

  // Also measures `split`, legal or not, unless that is null.
  virtual Weighing weigh(const NodeRows& rows, Bounds bounds,
                         const Split* split, const Settings& settings,
                         const Workers& workers) const = 0;

  // `tree` was grown on `rows`.
  virtual std::unique_ptr<LeafFitter> leaves(const Tree& tree,
                                             const Sample& /*sample*/,
                                             const Rows& /*rows*/) const {
    return constant_leaves(tree);
  }
};

struct CriterionName {
  std::string loss;
  std::string leaf;
  bool weighted = false;
  double parameter = kNaN;  // a power or a quantile
  Index classes = 0;
};

// Throws std::invalid_argument if there is no such criterion.
std::shared_ptr<const Criterion> make_criterion(CriterionName name);

}  // namespace cartreg
