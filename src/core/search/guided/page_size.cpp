#include "core/search/guided/page_size.h"

namespace cartreg {

Index page_lines(const Student& student,
                 const std::vector<const NodeTerm*>& terms) {
  std::vector<Index> shared(student.data.width());
  std::vector<Index> own(student.branches.size());
  Index lines = 0;
  for (const NodeTerm* term : terms) {
    if (term->constant) {
      lines += term->node == 0 ? 0 : 2;
    } else if (term->node == 0) {
      lines += shared[term->column]++ % 3 == 0 ? 1 : 0;
    } else {
      lines += own[term->node]++ % 2;
    }
  }
  return lines;
}

}  // namespace cartreg
