// A way to grow trees on one sample: greedy, optimal or guided.
#pragma once

#include <functional>
#include <memory>

#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

// A tree as its search leaves it: unpruned, and in working units.
struct Grown {
  Tree tree;
  bool proven = false;     // no tree within the limits is better
  bool timed_out = false;  // the search was cut short
  Rows by_leaf = {};       // the sample's rows, if growing left them so
};

struct SearchInput {
  const Sample& sample;
  RowStore& store;  // holds the sample's rows
  const Settings& settings;
  Index folds;    // how many more trees will be asked for
  double cp = 0;  // branches that collapse at this penalty need not be grown
};

class Search {
 public:
  virtual ~Search() = default;

  // The tree of all the rows. It is asked for once, and first.
  virtual Grown grow(const Workers& workers) = 0;

  // The tree of a fold's rows. Threads may ask at once.
  virtual Tree grow_fold(const Rows& rows, const Workers& workers) = 0;
};

// Starts a search, once for each fit.
using SearchFactory =
    std::function<std::unique_ptr<Search>(const SearchInput&, const Workers&)>;

}  // namespace cartreg
