// Chooses a tree's size and shrinkage by cross-validation, with rpart's
// conventions: a size is scored at the geometric mean of the penalties that
// bound it, scaled by the fold's share of the weight.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/leaf/leaf_model.h"
#include "core/loss/loss_function.h"
#include "core/search/settings.h"

namespace cartreg {

enum class SizeRule : std::uint8_t {
  kLargest,
  kLeastError,
  kOneStandardError,  // of the least error
  kPaired,            // one standard error of the difference from the least
};

// Some cases of one row, which a fold holds out.
struct Test {
  Index row;
  double cases;
  // How many held-out cases, in any fold, have the same error as each of these:
  // the copies of a row, or the tests of one case.
  double together;
};

struct Fold {
  std::vector<Test> tests;  // by ascending row
  Rows train;               // empty for all the other cases
};

struct Folds {
  std::vector<Fold> list;
  bool grouped = false;  // the rows of one fold may err together
};

struct Validated {
  std::size_t size = 0;  // index of the chosen tree on the path
  double strength = 0;
  // By size, at the chosen strength, as shares of `score_unit`.
  std::vector<double> error;
  std::vector<double> standard_error;
  // The chosen model's prediction for each test, one fold after another. With
  // classes, the shares of the first, then of the second and so on.
  std::vector<double> held_out;
};

struct CrossValidation {
  const Sample& sample;
  const Settings& settings;
  const Folds& folds;
  std::function<Tree(const Sample&, const Workers&)> grow;
  const std::vector<double>& cps;  // of the whole sample's path
  double unit;                     // the loss that penalties are shares of
  double score_unit;               // the same for the errors
  // One, or a rising grid, which is extended for as long as the error falls.
  std::vector<double> strengths;
  SizeRule rule;
};

// The strength is that of the least error at any size that the rule may choose.
// Everything is in working units.
Validated cross_validate(const CrossValidation& plan, const Workers& workers);

}  // namespace cartreg
