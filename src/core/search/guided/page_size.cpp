#include "core/search/guided/page_size.h"

#include <algorithm>
#include <cstdio>
#include <tuple>

namespace cartreg {
namespace {

inline constexpr Index kPageColumns = 80;
inline constexpr Index kHangingIndent = 2;
inline constexpr Index kWidestName = 26;
// With more predictors than this, the shared terms may run on.
inline constexpr Index kMostInTable = 20;

// Lines that break between pieces, and within a long one, which lists levels.
struct Paragraph {
  void add(Index width) {
    constexpr Index kLongPiece = 50;
    for (Index parts = width > kLongPiece ? width / 20 : 1; parts > 0;
         --parts) {
      const Index part = width / parts;
      width -= part;
      if (used + part > kPageColumns) {
        ++lines;
        used = indent;
      }
      used += part;
    }
    ++used;
  }

  Index indent;
  Index used = 0;
  Index lines = 1;
};

Index number_width(double x) { return std::snprintf(nullptr, 0, "%.12g", x); }

// Of a coefficient, with its sign and three digits.
Index amount_width(const Student& student, double coefficient) {
  if (student.data.likelihood.link == Link::kLog) return 6;
  const double size =
      std::log10(std::abs(coefficient * student.data.spread) + 1e-9);
  return static_cast<Index>(
      std::clamp(size < 0 ? 6 - size : size + 2, 5.0, 13.0));
}

// Label 0 is the column's name, and the others are its levels.
Index label_width(const Student& student, Index column, std::size_t label) {
  const auto& widths = student.settings.label_widths;
  return column < widths.size() && label < widths[column].size()
             ? widths[column][label]
             : 10;
}

Index place_width(const Student& student, Index column, double x) {
  if (student.data.columns[column].scale != Scale::kWhole)
    return number_width(x);
  if (is_time(x, Scale::kWhole)) return 23;
  return label_width(student, column,
                     static_cast<std::size_t>(std::clamp(x, 1.0, 1e6)));
}

Index set_width(const Student& student, Index column,
                const std::vector<int>& levels) {
  Index width = 0;
  for (const int code : levels) width += label_width(student, column, code) + 2;
  return width;
}

Index name_width(const Student& student, const NodeTerm& term) {
  const double typical = student.data.columns[term.column].typical;
  return label_width(student, term.column, 0) + 1 +
         (term.is_step() ? 0 : place_width(student, term.column, typical) + 3);
}

Index term_width(const Student& student, const NodeTerm& term) {
  const auto place = [&](double x) {
    return place_width(student, term.column, x);
  };
  const double coefficient =
      term.coefficients.empty() ? 1 : term.coefficients[0];
  if (!term.is_step()) {
    const Index per = student.data.likelihood.link == Link::kLog ? 9 : 6;
    return amount_width(student, coefficient / (term.to - term.from)) + per +
           place(term.from) + place(term.to) + 4;
  }
  const Index head = amount_width(student, coefficient) + 5;
  if (term.kind == Feature::Kind::kMissing) return head + 7;
  if (!term.levels.empty())
    return head + set_width(student, term.column, term.levels);
  return head + 2 + place(term.to < kInfinity ? term.to : term.from);
}

// A node's number and condition.
Index head_width(const Student& student, Index node) {
  const Branch& branch = student.branches[node];
  const Branch& parent = student.branches[branch.parent];
  const Split& split = parent.split;
  const BinnedColumn& column = student.data.columns[split.column];
  const Index width = 10 + label_width(student, split.column, 0) +
                      (column.has_missing ? 11 : 0);
  if (split.levels.empty())
    return width + place_width(student, split.column, split.threshold);
  std::vector<int> levels;
  for (int code = 1; code <= static_cast<int>(column.levels); ++code) {
    if (split.goes_left(code) == (node == parent.left)) levels.push_back(code);
  }
  return width + set_width(student, split.column, levels);
}

Index node_lines(const Student& student, Index node,
                 const std::vector<NodeTerm>& terms) {
  const Branch& branch = student.branches[node];
  const Index guide = 2 * std::min<Index>(branch.depth - 1, 12);
  Paragraph text{guide + kHangingIndent, guide};
  text.add(head_width(student, node));
  text.add(amount_width(student, 0.1) + 1);
  Index last = kUnlimited;
  bool divided = false;
  for (const NodeTerm& term : terms) {
    divided |= student.branches[term.node].parent == node;
    if (term.node != node || term.constant) continue;
    text.add(term_width(student, term) +
             (term.column != last ? name_width(student, term) : 0));
    last = term.column;
  }
  if (!divided) text.add(7 + number_width(branch.real));
  return text.lines;
}

}  // namespace

Index printed_width(const Student& student, const NodeTerm& term) {
  if (!term.constant)
    return name_width(student, term) + term_width(student, term);
  const Index left = student.branches[student.branches[term.node].parent].left;
  return head_width(student, left) + head_width(student, left + 1) + 60;
}

Index page_lines(const Student& student, std::vector<NodeTerm> terms) {
  const auto key = [](const NodeTerm& term) {
    return std::tuple(term.column, term.is_step(), term.from);
  };
  std::stable_sort(
      terms.begin(), terms.end(),
      [&](const auto& a, const auto& b) { return key(a) < key(b); });
  const bool runs_on = student.data.width() > kMostInTable;
  Index indent = 0;
  for (const NodeTerm& term : terms) {
    if (term.node == 0 && !term.constant)
      indent = std::max(indent,
                        std::min(name_width(student, term) + 1, kWidestName));
  }
  Paragraph shared{kHangingIndent, 0, runs_on ? 1U : 0U};
  Index last = kUnlimited;
  Index lines = 0;
  for (const NodeTerm& term : terms) {
    if (term.constant && term.node != 0) {
      const Index left =
          student.branches[student.branches[term.node].parent].left;
      lines += node_lines(student, left, terms) +
               node_lines(student, left + 1, terms);
    } else if (!term.constant && term.node == 0) {
      const Index name = term.column != last ? name_width(student, term) : 0;
      if (name > 0 && !runs_on)
        shared = {indent, std::max(name, indent), shared.lines + 1};
      shared.add(term_width(student, term) + (runs_on ? name : 0));
      last = term.column;
    }
  }
  return lines + shared.lines;
}

}  // namespace cartreg
