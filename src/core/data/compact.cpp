#include "core/data/compact.h"

#include <numeric>

namespace cartreg {
namespace {

// Eight values share a line of the cache.
constexpr Index kSparse = 8;
// Fewer rows than this stay in the cache wherever they lie.
constexpr Index kFewestCopied = 64;

}  // namespace

CompactColumns::CompactColumns(const NodeRows& from, const Index* original)
    : original_(original, original + from.n),
      values_(from.table->width()),
      table_{from.table->columns, from.n} {
  for (Index j = 0; j < table_.width(); ++j) {
    values_[j].resize(from.n);
    const double* source = table_.columns[j].values;
    for (Index i = 0; i < from.n; ++i) values_[j][i] = source[from.row[i]];
    table_.columns[j].values = values_[j].data();
  }
}

NodeRows CompactColumns::read(const NodeRows& rows,
                              std::shared_ptr<const CompactColumns>& copy,
                              Rows& numbers) {
  if (rows.n < kFewestCopied) return rows;
  NodeRows result = rows;
  numbers.resize(rows.n);
  if (copy) {
    const Index* original = copy->original_.data();
    for (Index k = 0, i = 0; i < rows.n; ++k) {
      numbers[i] = k;
      i += static_cast<Index>(original[k] == rows.row[i]);
    }
    result.table = &copy->table_;
    result.row = numbers.data();
  }
  if (rows.n > result.table->rows / kSparse) return result;
  copy = std::make_shared<CompactColumns>(result, rows.row);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {&copy->table_, numbers.data(), rows.y, rows.w, rows.n};
}

}  // namespace cartreg
