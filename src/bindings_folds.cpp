// The sorting and shuffling that R/fit_folds.R does to every row.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "convert.h"
#include "core/util/sort_by_key.h"

using cartreg::Index;
using cartreg::Keyed;

// Sorts ascending `rows` as order() does, by each of the `keys` in turn. Only
// rows that still tie are read from the next key.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_sorted_runs(const Rcpp::List& keys,
                            const Rcpp::IntegerVector& rows) {
  const auto n = static_cast<Index>(rows.size());
  cartreg::Buffer<Keyed> room(2 * std::size_t{n});
  Keyed* const items = room.data();
  Index last = 0;
  for (Index i = 0; i < n; ++i) {
    cartreg::require(rows[i] >= 1, "rows");
    items[i].id = rows[i] - 1;
    last = std::max(last, items[i].id);
  }
  std::vector<std::pair<Keyed*, Keyed*>> ties{{items, items + n}};
  for (SEXP key : keys) {
    cartreg::require(Rf_xlength(key) > last, "keys");
    const double* x = cartreg::read_doubles(key, Rf_xlength(key), "keys");
    for (const auto& [first, end] : std::exchange(ties, {})) {
      for (Keyed* item = first; item != end; ++item) item->key = x[item->id];
      Keyed* const missing = std::partition(
          first, end, [](const Keyed& item) { return !std::isnan(item.key); });
      cartreg::sort_by_key(first, items + n, missing - first);
      for (Keyed *start = first, *stop = first; start != missing;
           start = stop) {
        while (stop != missing && stop->key == start->key) ++stop;
        if (stop - start > 1) ties.emplace_back(start, stop);
      }
      if (end - missing > 1) ties.emplace_back(missing, end);
    }
    Rcpp::checkUserInterrupt();
  }

  Rcpp::IntegerVector sorted(Rcpp::no_init(n));
  for (Index i = 0; i < n; ++i) sorted[i] = static_cast<int>(items[i].id + 1);
  std::vector<int> starts;
  starts.reserve(n);
  ties.emplace_back(items + n, items + n);
  int next = 0;
  for (const auto& [first, end] : ties) {
    std::sort(sorted.begin() + (first - items), sorted.begin() + (end - items));
    while (next <= first - items && next < rows.size())
      starts.push_back(++next);
    next = static_cast<int>(end - items);
  }
  return Rcpp::List::create(Rcpp::Named("sorted") = sorted,
                            Rcpp::Named("starts") = starts);
}

// Deals cases into `count` folds in turn, stratum by stratum, and within each
// in the order of `shuffle`. A stratum holds the values of the ascending `y`
// whose first cases lie in the same block of `block` positions.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_deal(SEXP y, SEXP shuffle, int count, int block) {
  const R_xlen_t n = Rf_xlength(y);
  const double* value = cartreg::read_doubles(y, n, "y");
  const double* place = cartreg::read_doubles(shuffle, n, "shuffle");
  cartreg::require(count >= 1 && block >= 1, "count");
  Rcpp::IntegerVector fold(Rcpp::no_init(n));
  cartreg::Buffer<Keyed> items;
  int dealt = 0;
  for (R_xlen_t first = 0, end = 0; first < n; first = end) {
    end = std::min(n, (first / block + 1) * block);
    while (end < n && value[end] == value[end - 1]) ++end;
    const std::size_t size = end - first;
    items.resize(2 * size);
    // Places that tie differ by far less than any two others.
    for (Index k = 0; k < size; ++k)
      items[k] = {place[first + k] + k * 0x1p-53, k};
    cartreg::sort_by_key(items.data(), items.data() + size, size);
    for (Index k = 0; k < size; ++k)
      fold[first + items[k].id] = dealt = dealt == count ? 1 : dealt + 1;
  }
  return fold;
}

// The same numbers between 0 and 1 on every machine, without R's generator.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector fixed_uniforms(int n) {
  constexpr std::uint64_t kPrime = 67108859;
  Rcpp::NumericVector uniforms(Rcpp::no_init(n));
  for (int i = 0; i < n; ++i) {
    std::uint64_t x = (i + std::uint64_t{1}) * 1299709 % kPrime;
    x = (x * x + 15485863) % kPrime;
    uniforms[i] = (static_cast<double>(x * x % kPrime) + 0.5) / kPrime;
  }
  return uniforms;
}
