// The scan: every way to cut an ordered sequence in two, for any loss.
//
// A sequence is a row of atoms (rows, buckets or levels), missing ones last:
//
//   size(), observed()   how many atoms in all, and before the missing ones
//   add(loss, side, i)   puts atom i into a child
//   separates(i)         whether a cut may follow atom i
//   value(i)             its value, in a numeric column
#pragma once

#include <algorithm>

#include "core/search/greedy/cut_scan.h"

namespace cartreg {

template <class Part>
struct Cut {
  Index after;  // the last atom on the left
  bool missing_left;
  Part left;
  Part right;
};

// A node's loss, with the rules that its splits must keep.
template <class Loss>
struct NodeContext : SplitRules {
  using Part = typename Loss::Part;

  NodeContext(const Loss& own_loss, const Table& own_table, Index rows,
              const Settings& limits, Bounds own_bounds, Monitor& own_monitor)
      : SplitRules{own_loss.summary, own_table,  rows,
                   limits,           own_bounds, own_monitor},
        loss(own_loss) {}

  bool admits(const Cut<Part>& cut) const {
    return settings.allows_child(cut.left.n, cut.left.weight) &&
           settings.allows_child(cut.right.n, cut.right.weight) &&
           loss.admits(cut.left) && loss.admits(cut.right);
  }

  // Few cuts get here, so it is kept out of the scan's loops.
  [[gnu::noinline]] Candidate describe(Index j, const Cut<Part>& cut,
                                       double gain, const CutScan& out) const {
    const auto child = [&](const Part& part) {
      return Candidate::Child{part.n, part.weight, loss.value(part),
                              out.with_losses() ? loss.loss(part) : kNaN};
    };
    return {j,
            cut.after,
            cut.missing_left,
            gain,
            {child(cut.left), child(cut.right)}};
  }

  const Loss& loss;
};

// Visits each cut in ascending order, with the missing atoms on the given side.
// On the right, the last cut parts them from all the observed atoms. Cuts that
// gain less than `floor` may be skipped, and `visit` may raise it meanwhile.
template <class Loss, class Sequence, class Visit>
void sweep(const Loss& loss, Index column, const Sequence& atoms,
           bool missing_left, const double& floor, Visit&& visit) {
  using Part = typename Loss::Part;
  const Index observed = atoms.observed();
  const Index cuts =
      missing_left || observed == atoms.size() ? observed - 1 : observed;
  const auto start = [&](bool takes_missing) {
    auto side = loss.side(column);
    for (Index i = observed; takes_missing && i < atoms.size(); ++i) {
      atoms.add(loss, side, i);
    }
    return side;
  };

  auto left = start(missing_left);
  if constexpr (Loss::kSubtracts) {
    for (Index i = 0; i < cuts; ++i) {
      // Nearly all of a scan is this inner loop, which stays in registers.
      const auto falls_short = loss.falls_short_of(floor);
      do {
        atoms.add(loss, left, i);
      } while (falls_short(left) && ++i < cuts);
      if (i < cuts && atoms.separates(i)) {
        visit(Cut<Part>{i, missing_left, loss.close(left), loss.rest(left)});
      }
    }
  } else {
    // Right children need a pass of their own, but only for the cuts from the
    // first to the last that the screen lets through.
    Index first = 0;
    Index end = cuts;
    if constexpr (kScreens<Loss>) {
      const auto falls_short = loss.falls_short_of(floor);
      auto ahead = left;
      first = cuts;
      end = 0;
      for (Index i = 0; i < cuts; ++i) {
        atoms.add(loss, ahead, i);
        if (falls_short(ahead)) continue;
        first = std::min(first, i);
        end = i + 1;
      }
    }
    if (first >= end) return;
    Buffer<Part> rights;
    rights.reserve(end - first);
    auto right = start(!missing_left);
    for (Index i = observed; i-- > first;) {
      if (i < end && atoms.separates(i)) rights.push_back(loss.close(right));
      atoms.add(loss, right, i);
    }
    for (Index i = 0; i < end; ++i) {
      atoms.add(loss, left, i);
      if (i < first || !atoms.separates(i)) continue;
      visit(Cut<Part>{i, missing_left, loss.close(left), rights.back()});
      rights.pop_back();
    }
  }
}

template <class Loss, class Sequence, class Visit>
void each_cut(const Loss& loss, Index column, const Sequence& atoms,
              const double& floor, Visit&& visit) {
  if (atoms.observed() == 0 || atoms.size() < 2) return;
  const int sweeps = atoms.observed() < atoms.size() ? 2 : 1;
  for (int k = 0; k < sweeps; ++k)
    sweep(loss, column, atoms, k == 1, floor, visit);
}

// The legal splits on one numeric column. `LevelCuts` is its categorical twin.
template <class Loss, class Sequence>
class NumericCuts {
 public:
  NumericCuts(const NodeContext<Loss>& node, Index column,
              const Sequence& atoms)
      : node_(node), column_(column), atoms_(atoms) {}

  void scan(CutScan& out) const {
    const int direction = node_.column(column_).direction;
    each_cut(node_.loss, column_, atoms_, out.floor(), [&](const OwnCut& cut) {
      if (!node_.admits(cut) || (direction != 0 && !in_order(cut, direction)))
        return;
      const double gain = node_.loss.gain(cut.left, cut.right);
      if (!out.offer(gain)) return;
      Candidate found = node_.describe(column_, cut, gain, out);
      found.has_missing = atoms_.observed() < atoms_.size();
      if (!parts_missing(cut)) {
        found.below = atoms_.value(cut.after);
        found.above = atoms_.value(cut.after + 1);
      }
      out.visit(found);
    });
  }

 private:
  using OwnCut = Cut<typename Loss::Part>;

  bool parts_missing(const OwnCut& cut) const {
    return cut.after + 1 == atoms_.observed();
  }

  // A missing value has no place in the order, so parting those is always free.
  bool in_order(const OwnCut& cut, int direction) const {
    const double slack = node_.loss.summary.value_slack;
    const double left = node_.loss.value(cut.left);
    const double right = node_.loss.value(cut.right);
    return parts_missing(cut) ||
           ((left - right) * direction <= slack &&
            std::min(left, right) >= node_.bounds.lower - slack &&
            std::max(left, right) <= node_.bounds.upper + slack);
  }

  const NodeContext<Loss>& node_;
  Index column_;
  const Sequence& atoms_;
};

}  // namespace cartreg
