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
void conclude(Family<Option>& family, double cutoff) {
  auto& children = family.children;
  family.floor = children[kLeft].floor + children[kRight].floor;
  if (family.floor > cutoff) return;
  for (const Way way : kWays) {
    drop_above(children[way].options,
               children[way].floor + (cutoff - family.floor));
  }
}

template <class Option>
void keep_lowest(Family<Option>& family, std::size_t count) {
  for (Child<Option>& child : family.children) {
    std::sort(child.options.begin(), child.options.end(), lower<Option>);
    if (child.options.size() > count) child.options.resize(count);
  }
}

// An estimate of the loss that the open rows hide: they lose as the others do.
double hidden_loss(const Fork& fork, const Subset& rows) {
  if (fork.open > kMostOpen * rows.size()) return kInfinity;
  return fork.floor * fork.open / (rows.size() - fork.open);
}

}  // namespace

std::size_t bytes(const Fork& fork) {
  return sizeof(Fork) +
         sizeof(Stump) * (fork.children[kLeft].options.capacity() +
                          fork.children[kRight].options.capacity());
}

std::size_t bytes(const Trunk& trunk) {
  std::size_t total = sizeof(Trunk);
  for (const Child<Fork>& child : trunk.children) {
    for (const Fork& fork : child.options) total += bytes(fork);
  }
  return total;
}

void narrow(Fork& fork) { keep_lowest(fork, 2); }

void narrow(Trunk& trunk) {
  keep_lowest(trunk, 3);
  for (Child<Fork>& child : trunk.children) {
    for (Fork& fork : child.options) narrow(fork);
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
bool Bounder::survey(Family<Option>& family, const Subset& rows) const {
  std::array<Index, 3> counts{};
  Index longest = 0;
  family.splits.each_stretch(
      rows.column(family.splits.column), [&](Run run, Way way) {
        const auto length = static_cast<Index>(run.last - run.first);
        counts[way] += length;
        if (way != kOpen || length <= longest) return;
        longest = length;
        family.pivot = run.first[length / 2].rank;
      });
  family.open = counts[kOpen];
  if (std::min(counts[kLeft], counts[kRight]) + family.open <
      settings_.min_leaf) {
    family.floor = kInfinity;
    return false;
  }
  return family.open <= kMostOpen * rows.size();
}

void Bounder::tighten(Fork& fork, const Subset& rows, double cutoff) {
  if (!survey(fork, rows)) return;
  for (const Way way : kWays) {
    Child<Stump>& child = fork.children[way];
    const double room = cutoff - fork.children[opposite(way)].floor;
    if (!child.stale) continue;
    if (child.floor > room) {
      fork.floor = kInfinity;
      return;
    }
    if (!child.listed) {
      child.options.resize(rows.width());
      for (Index j = 0; j < rows.width(); ++j) child.options[j].column = j;
    }
    spend(rows.size());
    scanner_.load(rows, fork.splits, way);
    for (Stump& stump : child.options) {
      if (stump.floor > room) continue;
      spend(rows.size());
      stump.floor = scanner_.least_loss(stump.column, room);
    }
    child.floor = least_floor(child.options, kInfinity);
    child.listed = true;
    child.stale = false;
    if (child.floor > room) {
      fork.floor = kInfinity;
      return;
    }
  }
  conclude(fork, cutoff);
}

void Bounder::prepare(Child<Fork>& child, const Subset& rows) const {
  if (!child.listed) {
    child.options.resize(rows.width());
    for (Index j = 0; j < rows.width(); ++j) {
      child.options[j].splits = rows.all_splits(j);
    }
  }
  if (!settings_.may_split(rows.size(), 1)) child.options.clear();
  for (Fork& fork : child.options) {
    for (Child<Stump>& below : fork.children) below.stale |= child.stale;
  }
  child.listed = true;
  child.stale = false;
}

// Tightens a child's options, lowest first, and halves those that hide more
// than `tolerance`. Of the others within the cutoff, it keeps those for which
// keep(fork) is true. That call may lower the cutoff.
template <class Keep>
void Bounder::refine(Child<Fork>& child, const Subset& rows,
                     const double& cutoff, double tolerance, Keep&& keep) {
  std::vector<Fork> stack = std::exchange(child.options, {});
  std::sort(stack.rbegin(), stack.rend(), lower<Fork>);
  std::size_t remembered = 0;
  while (!stack.empty()) {
    Fork fork = std::move(stack.back());
    stack.pop_back();
    if (fork.floor <= cutoff) tighten(fork, rows, cutoff);
    if (fork.floor > cutoff) continue;
    if (fork.open > 0 && hidden_loss(fork, rows) > tolerance) {
      for (Fork& half : halve(std::move(fork)))
        stack.push_back(std::move(half));
    } else if (keep(fork)) {
      remembered += bytes(fork);
      if (remembered > kMostRemembered) {
        for (Child<Stump>& below : fork.children) {
          below = {{}, below.floor, false, false};
        }
      }
      child.options.push_back(std::move(fork));
    }
  }
}

void Bounder::tighten(Trunk& trunk, const Subset& rows, double cutoff) {
  if (!survey(trunk, rows)) return;
  const std::array<Subset, 2> parts{Subset(rows, trunk.splits, kLeft),
                                    Subset(rows, trunk.splits, kRight)};
  // The child with new rows goes first, as its floor rises most.
  const Way first = trunk.children[kLeft].stale ? kLeft : kRight;
  std::array<double, 2> leaves{};
  for (const Way way : kWays) {
    spend(rows.size());
    scanner_.load(rows, trunk.splits, way);
    leaves[way] = scanner_.leaf_loss();
    prepare(trunk.children[way], parts[way]);
  }
  if (trunk.open == 0) {
    solve(trunk, parts, leaves, cutoff);
    return;
  }
  const double tolerance = kFineness * cutoff * trunk.open / rows.size();
  for (const Way way : {first, opposite(first)}) {
    Child<Fork>& child = trunk.children[way];
    const double room = cutoff - trunk.children[opposite(way)].floor;
    refine(child, parts[way], room, tolerance,
           [](const Fork& /*fork*/) { return true; });
    child.floor = least_floor(child.options, leaves[way]);
    if (child.floor > room) {
      trunk.floor = kInfinity;
      return;
    }
  }
  conclude(trunk, cutoff);
}

// With the root's split fixed, a fork without open rows is a real subtree, and
// the child's other options have to beat it. `best` starts as the loss of each
// child as a leaf. The children are refined by turns, so that each is cut off
// by a good floor for the other.
void Bounder::solve(Trunk& trunk, const std::array<Subset, 2>& rows,
                    std::array<double, 2> best, double cutoff) {
  const std::uint64_t n = std::uint64_t{rows[0].size()} + rows[1].size();
  for (std::uint64_t parts = 16, last = 0; last == 0; parts *= 4) {
    last = parts > n ? 1 : 0;
    const double tolerance =
        last != 0 ? -1 : cutoff / static_cast<double>(parts);
    for (const Way way : kWays) {
      Child<Fork>& child = trunk.children[way];
      const double room = cutoff - trunk.children[opposite(way)].floor;
      double to_beat = std::min(room, best[way] - slack_ / 4);
      const auto keep = [&](const Fork& fork) {
        if (fork.open > 0) return true;
        best[way] = fork.floor;
        trunk.below[way] = fork.splits;
        to_beat = fork.floor - slack_ / 4;
        return false;
      };
      refine(child, rows[way], to_beat, tolerance, keep);
      if (!child.options.empty()) {
        // One real subtree, from the middle of the most promising set.
        Fork probe = *std::min_element(child.options.begin(),
                                       child.options.end(), lower<Fork>);
        for (Way to = kLeft; probe.open > 0; to = kRight) {
          send_pivot(probe, to);
          survey(probe, rows[way]);
        }
        tighten(probe, rows[way], to_beat);
        if (probe.floor <= to_beat) keep(probe);
      }
      child.floor = least_floor(child.options, best[way]);
      if (child.floor > room) {
        trunk.floor = kInfinity;
        return;
      }
    }
  }
  conclude(trunk, cutoff);
}

}  // namespace cartreg::optimal
