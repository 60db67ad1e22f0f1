// Finds the best split of a node, for one loss and one kind of leaf.
// search/greedy/examine.h makes a splitter from each type of loss.
#pragma once

#include <memory>
#include <vector>

#include "core/loss/loss.h"
#include "core/loss/loss_function.h"
#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

struct CandidateSplit {
  Split split;
  double left_loss;
  double right_loss;
  double penalty = 0;  // for the many labels of its column
  Index omitted = 0;   // levels left out of a set that is too long to list
};

// What the search compares at one node, for teaching.
struct Candidates {
  Summary unsplit;  // without any bounds
  // The legal splits, by column and then by cut.
  std::vector<CandidateSplit> candidates;
  std::optional<CandidateSplit> given;
};

class Splitter {
 public:
  virtual ~Splitter() = default;

  // Whether the bucket path wants rows in the order of their responses.
  virtual bool orders_rows() const { return false; }

  // Sets the `node` and `choice` of each. May move a node to the sorted path.
  virtual void examine(RowSource& source, Batch nodes, const Settings& settings,
                       const Workers& workers) const = 0;

  // Also measures `split`, legal or not, unless that is null.
  virtual Candidates candidates(const NodeRows& rows, Bounds bounds,
                                const Split* split, const Settings& settings,
                                const Workers& workers) const = 0;
};

// The splitter of a loss, for leaves that predict one value.
std::shared_ptr<const Splitter> make_splitter(const LossSpec& loss,
                                              bool weighted);

// Each has a file of its own, which alone instantiates the scan for its loss.
std::shared_ptr<const Splitter> squared_splitter(bool weighted);
std::shared_ptr<const Splitter> quantile_splitter(const LossSpec& loss);
std::shared_ptr<const Splitter> tweedie_splitter(const LossSpec& loss);
std::shared_ptr<const Splitter> class_splitter(const LossSpec& loss);
std::shared_ptr<const Splitter> linear_splitter();

}  // namespace cartreg
