#include "core/search/settings.h"

#include <algorithm>

namespace cartreg {

// Noise moves a weighted mean by the sum of w r, whose variance is the sum of
// w^2 r^2 over the cases. So a case's weight is averaged by its part in that.
void set_case_weights(Settings& settings, const Sample& sample) {
  if (!settings.self_sized) return;
  const Index classes = sample.table().classes;
  double weight = 0;
  double total = 0;
  for (const Index row : sample.rows()) {
    weight += sample.weight(row);
    total += sample.weight(row) * sample.y(row);
  }
  std::vector<double> parts(std::max<Index>(classes, 1));
  std::vector<double> sums(parts.size());
  for (const Index row : sample.rows()) {
    const double r = classes > 0 ? 1 : sample.y(row) - total / weight;
    const Index k = classes > 0 ? static_cast<Index>(sample.y(row)) : 0;
    const double part = sample.weight(row) * r * r;
    parts[k] += part;
    sums[k] += part * sample.weight(row) / sample.cases(row);
  }
  for (std::size_t k = 0; k < sums.size(); ++k)
    sums[k] = parts[k] > 0 ? sums[k] / parts[k] : 0;
  settings.case_weights = sums;
}

}  // namespace cartreg
