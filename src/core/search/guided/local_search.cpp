// A tree is grown too large, pruned to the limits, and its splits and equations
// are refitted in turn. Then, again and again, one branch is regrown from
// another split, and the change is kept if it lowers the cost.
#include "core/search/guided/local_search.h"

#include <algorithm>
#include <utility>

#include "core/search/guided/random.h"
#include "core/search/guided/student_splits.h"

namespace cartreg {
namespace {

constexpr Index kRounds = 4;
constexpr Index kAtOnce = 2;  // branches regrown in a round, on any threads

// Splits the leaf that gains most, until there are so many.
void grow_to(StudentTree& student, std::size_t count, Monitor& monitor) {
  for (std::vector<Index> leaves; (leaves = student.leaves()).size() < count;) {
    Index best = leaves[0];
    for (const Index i : leaves) {
      if (!student[i].candidate)
        student.propose(
            i, best_split(student, i, student.setup().columns, monitor));
      if (clearly_above(student[i].candidate->gain,
                        student[best].candidate->gain))
        best = i;
    }
    const ScoredSplit candidate = *student[best].candidate;
    if (!(candidate.gain > 0)) return;
    if (!student.divide(best, candidate.split)) student.propose(best, {});
  }
}

// Refits every split to its children, and then the equations to the splits.
void alternate(StudentTree& student, int passes, bool finely,
               Monitor& monitor) {
  for (bool changed = true; changed && passes-- > 0;) {
    changed = false;
    for (const Index i : student.below(0)) {
      monitor.check();
      if (!student[i].is_leaf() && improve_split(student, i, finely))
        changed = true;
    }
    student.refit();
  }
}

// Grows to `excess` times the leaves allowed, prunes, and alternates.
void grow_and_prune(StudentTree& student, double excess, int passes,
                    Monitor& monitor) {
  grow_to(student,
          static_cast<std::size_t>(excess * student.setup().max_leaves),
          monitor);
  student.prune();
  alternate(student, passes, false, monitor);
}

// Regrows a random branch from a split on one of a few other columns.
void perturb(StudentTree& student, Random random, Monitor& monitor) {
  std::vector<Index> nodes;
  for (const Index i : student.below(0)) {
    if (!student[i].is_leaf() || i == 0) nodes.push_back(i);
  }
  const Index node = nodes[random.below(nodes.size())];
  std::vector<Index> columns = student.setup().columns;
  if (columns.size() > 1 && !student[node].is_leaf())
    columns.erase(
        std::find(columns.begin(), columns.end(), student[node].split.column));
  const std::size_t count = (columns.size() + 1) / 2;
  random.draw(columns, count);
  columns.resize(count);
  const ScoredSplit candidate = best_split(student, node, columns, monitor);
  if (candidate.gain > -kInfinity) student.divide(node, candidate.split);
  grow_and_prune(student, 1.25, 2, monitor);
}

}  // namespace

Tree local_search(const StudentSettings& setup, const Workers& workers) {
  Monitor& monitor = workers.monitor();
  StudentTree best(setup, Tree{{Node{}}});
  grow_and_prune(best, 2, 3, monitor);
  grow_and_prune(best, 1.5, 3, monitor);
  for (Index round = 0; round < kRounds; ++round) {
    std::vector<StudentTree> trials(kAtOnce, best);
    workers.for_each(kAtOnce, [&](std::size_t k) {
      perturb(trials[k], Random(~(round * kAtOnce + k)), monitor);
    });
    for (StudentTree& trial : trials) {
      if (clearly_above(best.cost(), trial.cost())) best = std::move(trial);
    }
  }
  alternate(best, 4, false, monitor);
  alternate(best, 3, true, monitor);
  best.prune();

  Tree tree;
  for (const StudentNode& branch : best.nodes()) {
    Node& node = tree.nodes.emplace_back();
    node.depth = branch.depth;
    if (!branch.is_leaf())
      node.split = stored_split(setup, branch.split, branch.positions);
  }
  tree.link();
  return tree;
}

}  // namespace cartreg
