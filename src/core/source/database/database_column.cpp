#include "core/source/database/database_column.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cartreg {
namespace {

using BinRun = DatabaseColumn::BinRun;

// An open bin is cut into at least this many parts.
constexpr Index kFewestParts = 8;
// Bins with no more rows than this are fetched, and not cut again.
constexpr Index kFewRows = 64;
// Keeps a query's text short.
constexpr std::size_t kMostRanges = 512;

struct RangeQuery {
  DatabaseColumn* column;
  BinRun run;
  Range range;
};

// Cutting bins f times finer leaves about 1 / sqrt(f) of their rows open. This
// f makes the parts and those rows the fewest values together.
double best_parts(const BinRun& run) {
  const double rows = static_cast<double>(run.rows) / run.open;
  return run.open * std::pow(rows / 5, 2.0 / 3);
}

// Keeps the first queries, as far as their `cost` stays within `most`.
// Serving the same ones first in every pass bounds the number of open bins.
template <class Cost>
void keep_first(std::vector<RangeQuery>& queries, double most, Cost&& cost) {
  std::size_t kept = 0;
  while (kept < std::min(queries.size(), kMostRanges) &&
         (most -= cost(queries[kept])) >= 0) {
    ++kept;
  }
  queries.resize(kept);
}

double rows_of(const RangeQuery& query) { return query.run.rows; }

double count_rows(const std::vector<RangeQuery>& queries) {
  double rows = 0;
  for (const RangeQuery& query : queries) rows += rows_of(query);
  return rows;
}

void share_parts(std::vector<RangeQuery>& queries, Index most) {
  double wanted = 0;
  for (const RangeQuery& one : queries) wanted += best_parts(one.run);
  const double share = std::min(1.0, 0.9 * most / wanted);
  for (RangeQuery& one : queries) {
    one.range.parts = std::max(kFewestParts * one.run.open,
                               static_cast<Index>(share * best_parts(one.run)));
  }
  keep_first(queries, most, [](const auto& one) { return one.range.parts; });
}

// Where a cell belongs among the others. Cells are too large to sort quickly.
struct SortKey {
  double lowest;
  Index key;
  Index cell;
};

std::vector<SortKey> in_order(const Cells& cells) {
  std::vector<SortKey> ranks(cells.size());
  for (Index i = 0; i < cells.size(); ++i)
    ranks[i] = {cells[i].span.lowest, cells[i].key, i};
  std::sort(ranks.begin(), ranks.end(), [](const SortKey& a, const SortKey& b) {
    return a.key != b.key ? a.key < b.key : a.lowest < b.lowest;
  });
  return ranks;
}

// Deals the cells out to the queries, whose parts the keys count through.
void apply_results(const std::vector<RangeQuery>& queries, Cells cells) {
  const std::vector<SortKey> ranks = in_order(cells);
  auto rank = ranks.begin();
  Index end = 0;
  std::vector<std::pair<BinRun, Cells>> results;
  for (auto one = queries.begin(); one != queries.end(); ++one) {
    Cells& own = results.emplace_back(one->run, Cells()).second;
    std::uint64_t rows = 0;
    end += one->range.parts;
    const auto last = std::partition_point(
        rank, ranks.end(), [&](const SortKey& some) { return some.key < end; });
    own.reserve(last - rank);
    for (; rank != last; ++rank) {
      Cell& cell = cells[rank->cell];
      rows += cell.n;
      if (!own.empty() && own.back().span.lowest == cell.span.highest) {
        own.back().absorb(cell);
      } else {
        own.push_back(std::move(cell));
      }
    }
    expect_unchanged(rows == one->run.rows);
    // Otherwise the same query would be repeated for ever.
    expect_unchanged(own.front().span.highest < one->range.span.highest ||
                     own.front().span.lowest == own.front().span.highest);
    if (one + 1 == queries.end() || one[1].column != one->column)
      one->column->replace(std::exchange(results, {}));
  }
}

}  // namespace

DatabaseColumn::DatabaseColumn(Histogram& histogram, Cells cells, Index missing,
                               bool numeric, Extra extra)
    : histogram_(&histogram),
      has_missing_(cells.back().key == missing),
      numeric_(numeric),
      extra_(extra) {
  histogram.has_missing = has_missing_;
  write(std::move(cells));
}

void DatabaseColumn::write(Cells cells) {
  // New vectors, so that the room of longer ones is given back.
  Buffer<Bin> bins(cells.size());
  Buffer<double> extra;
  spans_ = std::vector<Span>(cells.size());
  for (Index i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    bins[i] = {numeric_ ? i : cell.key, cell.n, cell.weight, cell.sum,
               cell.absolute};
    if (extra_ == Extra::kResponses) extra.push_back(cell.total);
    for (const double weight : cell.classes) extra.push_back(weight);
    spans_[i] = cell.span;
  }
  cells_ = std::move(cells);
  histogram_->bins = std::move(bins);
  histogram_->extra = std::move(extra);
  histogram_->spans = spans_.data();
}

std::array<Cell, 2> DatabaseColumn::sides(const Split& split) const {
  std::array<Cell, 2> sums{};
  for (const Cell& cell : cells_) {
    const bool missing = has_missing_ && &cell == &cells_.back();
    const double value = numeric_ ? cell.span.highest : cell.key + 1.0;
    sums[split.goes_left(missing ? kNaN : value) ? 0 : 1].absorb(cell);
  }
  return sums;
}

// A merged bin passes for one of a single value, which is never opened. The
// first bin stays apart, so a column that varies keeps two.
void DatabaseColumn::merge_closed_bins() {
  if (!numeric_) return;
  const Cells& cells = cells_;
  std::vector<bool> matters(cells.size());
  matters.front() = true;
  if (has_missing_) matters.back() = true;
  const auto lists = {&histogram_->open, &histogram_->contested};
  for (const auto* list : lists) {
    for (const Index i : *list) matters[i] = true;
  }
  Cells merged;
  std::vector<Index> into(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (matters[i] || matters[i - 1]) {
      merged.push_back(cells[i]);
    } else {
      merged.back().absorb(cells[i]);
    }
    if (!matters[i]) merged.back().span.lowest = merged.back().span.highest;
    into[i] = static_cast<Index>(merged.size() - 1);
  }
  for (auto* list : lists) {
    for (Index& i : *list) i = into[i];
  }
  write(std::move(merged));
}

// A run may take in as many closed rows as open ones, to be one range and
// not many. Its parts will be of one width, so it ends where the rows become
// much denser or sparser.
std::vector<BinRun> DatabaseColumn::open_runs(Index most) const {
  std::vector<BinRun> found;
  double open_rows = 0;
  for (const Index i : histogram_->open) {
    const Index n = histogram_->bins[i].n;
    if (!found.empty()) {
      BinRun& last = found.back();
      Index added = n;
      for (Index k = last.last + 1; k < i; ++k) added += histogram_->bins[k].n;
      const Span so_far = span(last);
      const double ratio = (spans_[i].highest - so_far.highest) / added /
                           ((so_far.highest - so_far.lowest) / last.rows);
      const bool alike = n <= kFewRows / 2 || (ratio > 0.125 && ratio < 8);
      if (alike && last.open < most &&
          last.rows + added <= 2 * (open_rows + n)) {
        last = {last.first, i, last.open + 1, last.rows + added};
        open_rows += n;
        continue;
      }
    }
    found.push_back({i, i, 1, n});
    open_rows = n;
  }
  return found;
}

void DatabaseColumn::replace(
    const std::vector<std::pair<BinRun, Cells>>& results) {
  const Cells& old = cells_;
  std::size_t most = old.size();
  for (const auto& one : results) most += one.second.size();
  Cells cells;
  cells.reserve(most);
  auto from = old.begin();
  for (const auto& [run, finer] : results) {
    cells.insert(cells.end(), from, old.begin() + run.first);
    cells.insert(cells.end(), finer.begin(), finer.end());
    from = old.begin() + run.last + 1;
  }
  cells.insert(cells.end(), from, old.end());
  write(std::move(cells));
}

void refine(std::vector<DatabaseNode>& nodes, Database& database,
            QueryLimit query_limit) {
  const Index most_parts = std::min(query_limit.cells, query_limit.rows);
  std::vector<RangeQuery> all;
  for (DatabaseNode& node : nodes) {
    for (Index j = 0; j < node.columns.size(); ++j) {
      DatabaseColumn& column = node.columns[j];
      column.merge_closed_bins();
      for (const BinRun& run : column.open_runs(most_parts / kFewestParts))
        all.push_back({&column, run, {node.at, j, column.span(run)}});
    }
  }

  const bool all_fit = count_rows(all) <= query_limit.rows;
  std::vector<RangeQuery> small;
  std::vector<RangeQuery> large;
  for (const RangeQuery& one : all) {
    const BinRun& run = one.run;
    const bool few =
        run.rows <= query_limit.rows && run.rows / kFewRows < run.open;
    (all_fit || few ? small : large).push_back(one);
  }
  const bool fetch = large.empty() || 2 * count_rows(small) >= query_limit.rows;
  if (fetch) {
    keep_first(small, query_limit.rows, rows_of);
  } else {
    share_parts(large, most_parts);
  }
  const std::vector<RangeQuery>& queries = fetch ? small : large;
  std::vector<Range> ranges;
  ranges.reserve(queries.size());
  for (const RangeQuery& one : queries) ranges.push_back(one.range);
  apply_results(queries,
                fetch ? database.rows(ranges) : database.parts(ranges));
}

}  // namespace cartreg
