// The time that an optimal search may take, and its progress.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>

#include "core/util/workers.h"

namespace cartreg::optimal {

inline double now() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

struct OutOfTime : std::exception {};

// One tree's progress: the share of its time that is spent, or of its splits
// that are ruled out, whichever is more.
class Progress {
 public:
  // So many that the rows reported by greedy growth do not show beside them.
  static constexpr std::uint64_t kUnits = std::uint64_t{1} << 32;

  Progress(Monitor& monitor, double deadline)
      : monitor_(monitor), seconds_(deadline - start_) {}

  void reach(double share) {
    const auto units =
        static_cast<std::uint64_t>(std::clamp(share, 0.0, 1.0) * kUnits);
    std::uint64_t before = reported_;
    while (before < units && !reported_.compare_exchange_weak(before, units)) {
    }
    if (before < units) monitor_.advance(units - before);
  }

  // Throws if the user interrupts, or `OutOfTime` from `deadline` on.
  void check(double deadline) {
    monitor_.check();
    const double time = now();
    if (time >= deadline) throw OutOfTime();
    reach((time - start_) / seconds_);
  }

 private:
  Monitor& monitor_;
  double start_ = now();
  double seconds_;
  std::atomic<std::uint64_t> reported_{0};
};

}  // namespace cartreg::optimal
