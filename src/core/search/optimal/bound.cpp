#include "core/search/optimal/bound.h"

#include <algorithm>
#include <utility>

namespace cartreg::optimal {
namespace {

// With more of the rows open than this, a floor is too low to be worth finding.
constexpr double kMostOpen = 0.3;

// A child's sets are halved until the loss that their open rows hide is at most
// this share of what the parent's hide.
constexpr double kFineness = 0.5;

// Beyond this many bytes, a child's options forget the columns they ruled out.
constexpr std::size_t kMostRemembered = std::size_t{1} << 23;

constexpr std::uint64_t kValuesBetweenChecks = 1 << 17;

template <class Option>
bool lower(const Option& a, const Option& b) {
  return a.floor < b.floor;
}

template <class Option>
void drop_above(std::vector<Option>& options, double cutoff) {
  options.erase(
      std::remove_if(options.begin(), options.end(),
                     [=](const Option& one) { return one.floor > cutoff; }),
      options.end());
}

template <class Option>
double least_floor(const std::vector<Option>& options, double least) {
  for (const Option& option : options) least = std::min(least, option.floor);
  return least;
}

// Adds up the children's floors, and drops the options that they rule out.
template <class Option>
void conclude(Subproblem<Option>& problem, double cutoff) {
  auto& children = problem.children;
  problem.floor = children[kLeft].floor + children[kRight].floor;
  if (problem.floor > cutoff) return;
  for (const Way way : kWays) {
    drop_above(children[way].options,
               children[way].floor + (cutoff - problem.floor));
  }
}

template <class Option>
void keep_lowest(Subproblem<Option>& problem, std::size_t count) {
  for (Child<Option>& child : problem.children) {
    std::sort(child.options.begin(), child.options.end(), lower<Option>);
    if (child.options.size() > count) child.options.resize(count);
  }
}

// An estimate of the loss that the open rows hide: they lose as the others do.
double hidden_loss(const DepthTwo& subtree, const Subset& rows) {
  if (subtree.open > kMostOpen * rows.size()) return kInfinity;
  return subtree.floor * subtree.open / (rows.size() - subtree.open);
}

}  // namespace

std::size_t bytes(const DepthTwo& subtree) {
  return sizeof(DepthTwo) +
         sizeof(DepthOne) * (subtree.children[kLeft].options.capacity() +
                             subtree.children[kRight].options.capacity());
}

std::size_t bytes(const DepthThree& problem) {
  std::size_t total = sizeof(DepthThree);
  for (const Child<DepthTwo>& child : problem.children) {
    for (const DepthTwo& subtree : child.options) total += bytes(subtree);
  }
  return total;
}

void narrow(DepthTwo& subtree) { keep_lowest(subtree, 2); }

void narrow(DepthThree& problem) {
  keep_lowest(problem, 3);
  for (Child<DepthTwo>& child : problem.children) {
    for (DepthTwo& subtree : child.options) narrow(subtree);
  }
}

void Bounder::spend(Index values) {
  work_ += values;
  if (work_ < next_check_) return;
  next_check_ = work_ + kValuesBetweenChecks;
  progress_.check(deadline_);
}

// Counts the open rows, and takes the middle of their longest stretch as the
// pivot. Returns whether to look for a floor.
template <class Option>
bool Bounder::survey(Subproblem<Option>& problem, const Subset& rows) const {
  std::array<Index, 3> counts{};
  Index longest = 0;
  problem.splits.each_stretch(
      rows.column(problem.splits.column), [&](Run run, Way way) {
        const auto length = static_cast<Index>(run.last - run.first);
        counts[way] += length;
        if (way != kOpen || length <= longest) return;
        longest = length;
        problem.pivot = run.first[length / 2].rank;
      });
  problem.open = counts[kOpen];
  if (std::min(counts[kLeft], counts[kRight]) + problem.open <
      settings_.min_leaf) {
    problem.floor = kInfinity;
    return false;
  }
  return problem.open <= kMostOpen * rows.size();
}

void Bounder::tighten(DepthTwo& subtree, const Subset& rows, double cutoff) {
  if (!survey(subtree, rows)) return;
  for (const Way way : kWays) {
    Child<DepthOne>& child = subtree.children[way];
    const double room = cutoff - subtree.children[opposite(way)].floor;
    if (!child.stale) continue;
    if (child.floor > room) {
      subtree.floor = kInfinity;
      return;
    }
    if (!child.listed) {
      child.options.resize(rows.width());
      for (Index j = 0; j < rows.width(); ++j) child.options[j].column = j;
    }
    spend(rows.size());
    scanner_.load(rows, subtree.splits, way);
    for (DepthOne& stump : child.options) {
      if (stump.floor > room) continue;
      spend(rows.size());
      stump.floor = scanner_.least_loss(stump.column, room);
    }
    child.floor = least_floor(child.options, kInfinity);
    child.listed = true;
    child.stale = false;
    if (child.floor > room) {
      subtree.floor = kInfinity;
      return;
    }
  }
  conclude(subtree, cutoff);
}

void Bounder::prepare(Child<DepthTwo>& child, const Subset& rows) const {
  if (!child.listed) {
    child.options.resize(rows.width());
    for (Index j = 0; j < rows.width(); ++j) {
      child.options[j].splits = rows.all_splits(j);
    }
  }
  if (!settings_.may_split(rows.size(), 1)) child.options.clear();
  for (DepthTwo& subtree : child.options) {
    for (Child<DepthOne>& below : subtree.children) below.stale |= child.stale;
  }
  child.listed = true;
  child.stale = false;
}

// Tightens a child's options, lowest first, and halves those that hide more
// than `tolerance`. Of the others within the cutoff, it keeps those for which
// keep(subtree) is true. That call may lower the cutoff.
template <class Keep>
void Bounder::refine(Child<DepthTwo>& child, const Subset& rows,
                     const double& cutoff, double tolerance, Keep&& keep) {
  std::vector<DepthTwo> stack = std::exchange(child.options, {});
  std::sort(stack.rbegin(), stack.rend(), lower<DepthTwo>);
  std::size_t remembered = 0;
  while (!stack.empty()) {
    DepthTwo subtree = std::move(stack.back());
    stack.pop_back();
    if (subtree.floor <= cutoff) tighten(subtree, rows, cutoff);
    if (subtree.floor > cutoff) continue;
    if (subtree.open > 0 && hidden_loss(subtree, rows) > tolerance) {
      for (DepthTwo& half : halve(std::move(subtree)))
        stack.push_back(std::move(half));
    } else if (keep(subtree)) {
      remembered += bytes(subtree);
      if (remembered > kMostRemembered) {
        for (Child<DepthOne>& below : subtree.children) {
          below = {{}, below.floor, false, false};
        }
      }
      child.options.push_back(std::move(subtree));
    }
  }
}

void Bounder::tighten(DepthThree& problem, const Subset& rows, double cutoff) {
  if (!survey(problem, rows)) return;
  const std::array<Subset, 2> parts{Subset(rows, problem.splits, kLeft),
                                    Subset(rows, problem.splits, kRight)};
  // The child with new rows goes first, as its floor rises most.
  const Way first = problem.children[kLeft].stale ? kLeft : kRight;
  std::array<double, 2> leaves{};
  for (const Way way : kWays) {
    spend(rows.size());
    scanner_.load(rows, problem.splits, way);
    leaves[way] = scanner_.leaf_loss();
    prepare(problem.children[way], parts[way]);
  }
  if (problem.open == 0) {
    solve(problem, parts, leaves, cutoff);
    return;
  }
  const double tolerance = kFineness * cutoff * problem.open / rows.size();
  for (const Way way : {first, opposite(first)}) {
    Child<DepthTwo>& child = problem.children[way];
    const double room = cutoff - problem.children[opposite(way)].floor;
    refine(child, parts[way], room, tolerance,
           [](const DepthTwo& /*subtree*/) { return true; });
    child.floor = least_floor(child.options, leaves[way]);
    if (child.floor > room) {
      problem.floor = kInfinity;
      return;
    }
  }
  conclude(problem, cutoff);
}

// With the root's split fixed, a subtree without open rows is a real subtree,
// and the child's other options have to beat it. `best` starts as the loss of
// each child as a leaf. The children are refined by turns, so that each is cut
// off by a good floor for the other.
void Bounder::solve(DepthThree& problem, const std::array<Subset, 2>& rows,
                    std::array<double, 2> best, double cutoff) {
  const std::uint64_t n = std::uint64_t{rows[0].size()} + rows[1].size();
  for (std::uint64_t parts = 16, last = 0; last == 0; parts *= 4) {
    last = parts > n ? 1 : 0;
    const double tolerance =
        last != 0 ? -1 : cutoff / static_cast<double>(parts);
    for (const Way way : kWays) {
      Child<DepthTwo>& child = problem.children[way];
      const double room = cutoff - problem.children[opposite(way)].floor;
      double to_beat = std::min(room, best[way] - slack_ / 4);
      const auto keep = [&](const DepthTwo& subtree) {
        if (subtree.open > 0) return true;
        best[way] = subtree.floor;
        problem.below[way] = subtree.splits;
        to_beat = subtree.floor - slack_ / 4;
        return false;
      };
      refine(child, rows[way], to_beat, tolerance, keep);
      if (!child.options.empty()) {
        // One real subtree, from the middle of the most promising set.
        DepthTwo probe = *std::min_element(
            child.options.begin(), child.options.end(), lower<DepthTwo>);
        for (Way to = kLeft; probe.open > 0; to = kRight) {
          send_pivot(probe, to);
          survey(probe, rows[way]);
        }
        tighten(probe, rows[way], to_beat);
        if (probe.floor <= to_beat) keep(probe);
      }
      child.floor = least_floor(child.options, best[way]);
      if (child.floor > room) {
        problem.floor = kInfinity;
        return;
      }
    }
  }
  conclude(problem, cutoff);
}

}  // namespace cartreg::optimal
