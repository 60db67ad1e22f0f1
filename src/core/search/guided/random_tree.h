// One of a teacher's trees. Each split is the best of a few random ones.
#pragma once

#include <vector>

#include "core/search/guided/distillation_data.h"
#include "core/search/guided/random.h"

namespace cartreg {

struct TreeParameters {
  Index max_depth = 40;
  Index min_split = 2;
  double columns = 1;      // the share of them that a node tries
  bool equations = false;  // whether nodes hold them
  double prior = 0;        // the weight of rows that follow the parent
  double rate = 1;         // the share of its fit that the tree predicts
};

class RandomTree {
 public:
  RandomTree() = default;
  // Fits the `residuals`, which are by position, and takes its predictions from
  // them.
  RandomTree(const DistillationData& data, const Positions& positions,
             const TreeParameters& parameters, std::vector<double>& residuals,
             Random& random, Monitor& monitor);

  // Adds `weight` times its predictions to `sums`, which are by position.
  void predict(const DistillationData& data, const Positions& positions,
               double weight, double* sums) const;

  // Adds each split's gain to its column's element.
  void credit(std::vector<double>& relevance) const;

 private:
  class Grower;

  // A leaf has no bins that go right, and is its own left child.
  struct PackedNode {
    BinSet right;
    Index column;
    Index left;  // the right child is next to it
  };

  std::vector<PackedNode> nodes_;
  std::vector<float> gains_;
  Index depth_ = 0;
  std::vector<Input> inputs_;
  // By node: an intercept, and a slope for each input.
  std::vector<double> coefficients_;
  double rate_ = 1;
  double lowest_ = 0;  // the limits of an equation
  double highest_ = 0;
};

}  // namespace cartreg
