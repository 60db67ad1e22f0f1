#include "core/search/optimal/search.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "core/loss/squared.h"
#include "core/search/optimal/bound.h"

namespace cartreg::optimal {
namespace {

// Once the waiting subproblems take this many bytes, threads go depth first.
constexpr std::size_t kMostWaiting = std::size_t{1} << 26;

// Dives take at most one part in this many of the work.
constexpr std::uint64_t kDiveEvery = 8;

// Subproblems are taken up in order of their floor plus this share of the loss
// that their open rows are likely to hide. At 0 the widest would always come
// first, and at 1 the search would dwell on the first good split it met.
constexpr double kHiddenShare = 0.5;

// The order of ties: column, cut, and whether missing values join the smaller
// child. A set of splits has a place no later than any of its members.
using Place = std::tuple<Index, Index, bool>;

Place place_of(const SplitSet& splits, const Subset& rows) {
  bool to_smaller = false;
  if (splits.missing != kOpen) {
    bool open = false;
    splits.each_stretch(rows.column(splits.column),
                        [&](Run /*run*/, Way way) { open |= way == kOpen; });
    if (!open) {
      const std::array<double, 2> weights = rows.observed_weights(splits);
      to_smaller =
          heavier(weights[kLeft], weights[kRight]) != (splits.missing == kLeft);
    }
  }
  return {splits.column, splits.by_level ? splits.levels[kLeft] : splits.low,
          to_smaller};
}

void add_below(Found& /*found*/, const DepthTwo& /*subtree*/,
               const Subset& /*rows*/, int /*digits*/) {}

void add_below(Found& found, const DepthThree& problem, const Subset& rows,
               int digits) {
  for (const Way way : kWays) {
    if (const std::optional<SplitSet>& splits = problem.below[way]) {
      found.below[way] =
          Subset(rows, problem.splits, way).split(*splits, digits);
    }
  }
}

template <class F>
class Search {
 public:
  Search(const Task& task, const Subset& rows, Progress& progress)
      : task_(task), rows_(rows), progress_(progress), least_(task.to_beat) {
    for (Index j = 0; j < rows.width(); ++j) {
      Job job{{}, 1.0 / rows.width()};
      job.problem.splits = rows.all_splits(j);
      wait(0, std::move(job));
    }
  }

  Found run(const Workers& workers) {
    workers.for_each(workers.threads(), [&](std::size_t /*thread*/) {
      try {
        work();
      } catch (const OutOfTime&) {
        timed_out_ = true;
      }
    });
    Found found;
    found.finished = !timed_out_;
    if (!best_) return found;
    const int digits = task_.settings.digits;
    found.root = rows_.split(best_->splits, digits);
    add_below(found, *best_, rows_, digits);
    if (rows_.mirrors(*found.root, best_->splits)) {
      std::swap(found.below[kLeft], found.below[kRight]);
    }
    return found;
  }

 private:
  struct Job {
    F problem;
    double share;  // of all the node's splits
  };

  // One thread's part of the search.
  void work() {
    Bounder bounder(task_.settings, task_.slack, progress_, task_.deadline);
    std::uint64_t dived = 0;
    std::vector<Job> stack;
    while (take(stack)) {
      while (!stack.empty()) {
        Job job = std::move(stack.back());
        stack.pop_back();
        if (!examine(job.problem, bounder)) {
          rule_out(job.share);
          continue;
        }
        const std::uint64_t before = bounder.work();
        if (job.problem.children[kLeft].listed &&
            dived * kDiveEvery <= before) {
          dive(job.problem, bounder);
          dived += bounder.work() - before;
        }
        branch(std::move(job), bounder, stack);
      }
      const std::lock_guard<std::mutex> lock(mutex_);
      if (--busy_ == 0) changed_.notify_all();
    }
  }

  // Returns false once no problem is left, in any thread's hands.
  bool take(std::vector<Job>& stack) {
    for (;;) {
      progress_.check(task_.deadline);
      std::unique_lock<std::mutex> lock(mutex_);
      if (!waiting_.empty()) {
        stack.push_back(std::move(waiting_.extract(waiting_.begin()).mapped()));
        waiting_bytes_ -= bytes(stack.back().problem);
        ++busy_;
        return true;
      }
      if (busy_ == 0) return false;
      changed_.wait_for(lock, std::chrono::milliseconds(10));
    }
  }

  void wait(double priority, Job job) {
    waiting_bytes_ += bytes(job.problem);
    waiting_.emplace(priority, std::move(job));
    changed_.notify_one();
  }

  void branch(Job job, const Bounder& bounder, std::vector<Job>& stack) {
    const double open = static_cast<double>(job.problem.open) / rows_.size();
    const double priority = job.problem.floor / (1 - kHiddenShare * open);
    std::array<F, 2> halves = bounder.halve(std::move(job.problem));
    const std::lock_guard<std::mutex> lock(mutex_);
    for (F& half : halves) {
      Job next{std::move(half), job.share / 2};
      if (waiting_bytes_ < kMostWaiting) {
        wait(priority, std::move(next));
      } else {
        stack.push_back(std::move(next));
      }
    }
  }

  void rule_out(double share) {
    const std::lock_guard<std::mutex> lock(mutex_);
    ruled_out_ += share;
    if (task_.reports) progress_.reach(ruled_out_);
  }

  // A tie will do only before the best tree's place. The tree that the search
  // starts from comes before all others.
  double cutoff(const Place& place) const {
    return best_ && place < place_ ? least_ + task_.slack
                                   : least_ - task_.slack;
  }

  // Tightens a problem, and keeps its tree if it has but one root and is the
  // best. Returns whether it remains to be halved.
  bool examine(F& problem, Bounder& bounder) {
    const Place place = place_of(problem.splits, rows_);
    std::unique_lock<std::mutex> lock(mutex_);
    const double limit = cutoff(place);
    if (problem.floor > limit) return false;
    lock.unlock();
    bounder.tighten(problem, rows_, limit);
    lock.lock();
    if (problem.floor > std::min(limit, cutoff(place))) return false;
    if (problem.open > 0) return true;
    least_ = std::min(least_, problem.floor);
    place_ = place;
    best_ = problem;
    return false;
  }

  // Looks for a good tree early, by following only the lowest floors.
  void dive(F problem, Bounder& bounder) {
    for (;;) {
      narrow(problem);
      std::array<F, 2> halves = bounder.halve(std::move(problem));
      const bool left = examine(halves[kLeft], bounder);
      const bool right = examine(halves[kRight], bounder);
      if (!left && !right) return;
      const bool go_left =
          !right || (left && halves[kLeft].floor <= halves[kRight].floor);
      problem = std::move(halves[go_left ? kLeft : kRight]);
    }
  }

  const Task& task_;
  const Subset& rows_;
  Progress& progress_;
  std::atomic<bool> timed_out_{false};

  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  std::multimap<double, Job> waiting_;
  std::size_t waiting_bytes_ = 0;
  unsigned busy_ = 0;
  double ruled_out_ = 0;
  double least_;
  Place place_;
  std::optional<F> best_;
};

}  // namespace

Found search(const Task& task, Progress& progress, const Workers& workers) {
  const std::size_t values =
      std::size_t{task.rows.n} * task.rows.table->width();
  const Subset rows(task.rows, squared_summary(totals_of(task.rows)),
                    workers.for_values(values));
  // Each level above the last reads every value many times over.
  const Workers team = workers.for_values(values << (4 * (task.depth - 1)));
  return task.depth == 2 ? Search<DepthTwo>(task, rows, progress).run(team)
                         : Search<DepthThree>(task, rows, progress).run(team);
}

}  // namespace cartreg::optimal
