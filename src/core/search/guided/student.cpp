// A local search. A tree is grown too large, pruned to the limits, and its
// splits and equations are refitted in turn. Then, again and again, one branch
// is regrown from another split, and the change is kept if it lowers the cost.
#include "core/search/guided/student.h"

#include <algorithm>
#include <utility>

#include "core/search/guided/cuts.h"
#include "core/search/guided/random.h"

namespace cartreg {
namespace {

constexpr Index kRounds = 4;
constexpr Index kAtOnce = 2;  // branches regrown in a round, on any threads

// Splits the leaf that gains most, until there are so many.
void overgrow(Draft& draft, std::size_t count, Monitor& monitor) {
  for (std::vector<Index> leaves; (leaves = draft.leaves()).size() < count;) {
    Index best = leaves[0];
    for (const Index i : leaves) {
      if (!draft[i].proposal)
        draft.propose(i,
                      best_proposal(draft, i, draft.course().columns, monitor));
      if (draft[i].proposal->gain > draft[best].proposal->gain) best = i;
    }
    const Proposal proposal = *draft[best].proposal;
    if (!(proposal.gain > 0)) return;
    if (!draft.divide(best, proposal.split)) draft.propose(best, {});
  }
}

// Refits every split to its children, and then the equations to the splits.
void alternate(Draft& draft, int passes, bool finely, Monitor& monitor) {
  for (bool changed = true; changed && passes-- > 0;) {
    changed = false;
    for (const Index i : draft.below(0)) {
      monitor.check();
      if (!draft[i].is_leaf() && improve_split(draft, i, finely))
        changed = true;
    }
    draft.refit();
  }
}

// Grows to `excess` times the leaves allowed, prunes, and alternates.
void complete(Draft& draft, double excess, int passes, Monitor& monitor) {
  overgrow(draft, static_cast<std::size_t>(excess * draft.course().max_leaves),
           monitor);
  draft.trim();
  alternate(draft, passes, false, monitor);
}

// Regrows a random branch from a split on one of a few other columns.
void vary(Draft& draft, Random random, Monitor& monitor) {
  std::vector<Index> nodes;
  for (const Index i : draft.below(0)) {
    if (!draft[i].is_leaf() || i == 0) nodes.push_back(i);
  }
  const Index node = nodes[random.below(nodes.size())];
  std::vector<Index> columns = draft.course().columns;
  if (columns.size() > 1 && !draft[node].is_leaf())
    columns.erase(
        std::find(columns.begin(), columns.end(), draft[node].split.column));
  const std::size_t count = (columns.size() + 1) / 2;
  random.draw(columns, count);
  columns.resize(count);
  const Proposal proposal = best_proposal(draft, node, columns, monitor);
  if (proposal.gain > -kInfinity) draft.divide(node, proposal.split);
  complete(draft, 1.25, 2, monitor);
}

}  // namespace

Tree study(const Course& course, const Workers& workers) {
  Monitor& monitor = workers.monitor();
  Draft best(course, Tree{{Node{}}});
  complete(best, 2, 3, monitor);
  complete(best, 1.5, 3, monitor);
  for (Index round = 0; round < kRounds; ++round) {
    std::vector<Draft> trials(kAtOnce, best);
    workers.for_each(kAtOnce, [&](std::size_t k) {
      vary(trials[k], Random(~(round * kAtOnce + k)), monitor);
    });
    for (Draft& trial : trials) {
      if (trial.cost() < best.cost()) best = std::move(trial);
    }
  }
  alternate(best, 4, false, monitor);
  alternate(best, 3, true, monitor);
  best.trim();

  Tree tree;
  for (const Branch& branch : best.branches()) {
    Node& node = tree.nodes.emplace_back();
    node.depth = branch.depth;
    if (!branch.is_leaf())
      node.split = tidy_split(course, branch.split, branch.places);
  }
  tree.link();
  return tree;
}

}  // namespace cartreg
