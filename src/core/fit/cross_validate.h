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

enum class SizeRule : std::uint8_t { kLargest, kLeastError, kOneStandardError };

struct ListedFold {
  Rows train;
  Rows test;
};

// Labels that divide the sample, or else a list, which may test a row any
// number of times.
struct Folds {
  const int* of_row = nullptr;  // 1..count for each used row of the table
  Index count = 0;
  std::vector<ListedFold> listed = {};
};

struct Validated {
  std::size_t size = 0;  // index of the chosen tree on the path
  double strength = 0;
  // By size, at the chosen strength, as shares of `score_unit`.
  std::vector<double> error;
  std::vector<double> standard_error;
  // By table row: the chosen model's prediction when fitted without its fold.
  // With classes, the shares of the first, then of the second and so on.
  // For listed folds it is by their test rows, one fold after another.
  std::vector<double> held_out;
};

struct CrossValidation {
  const Sample& sample;
  const Settings& settings;
  const Folds& folds;
  std::function<Tree(const Rows&, const Workers&)> grow;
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
