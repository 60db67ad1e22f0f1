// Threads, interrupts and progress.
//
// Threads live only for one loop, so none is left to be lost in a fork().
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <utility>

#include "core/util/types.h"

namespace cartreg {

// Shared by all threads of one call into the core.
class Monitor {
 public:
  // Receives the share of the work done, and throws to stop it. Runs only on
  // the thread that made the monitor, a few times a second.
  using Poll = std::function<void(double)>;

  explicit Monitor(Poll poll) : poll_(std::move(poll)) {}

  void expect(std::uint64_t units) { expected_ = units; }
  void advance(std::uint64_t units) {
    done_.fetch_add(units, std::memory_order_relaxed);
  }

  // Of the rows of all the nodes split so far, the share that were not in
  // memory. NaN before the first.
  double share_elsewhere() const {
    return static_cast<double>(elsewhere_) / static_cast<double>(split_);
  }
  void count_split(std::uint64_t rows, std::uint64_t elsewhere) {
    split_ += rows;
    elsewhere_ += elsewhere;
  }

  // Throws if the work is to stop. Any thread may call it.
  void check();
  void stop() { stopped_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  Poll poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point polled_ = Clock::now();
  std::uint64_t expected_ = 1;
  std::atomic<std::uint64_t> done_{0};
  std::atomic<std::uint64_t> split_{0};
  std::atomic<std::uint64_t> elsewhere_{0};
  std::atomic<bool> stopped_{false};
};

class Workers {
 public:
  // Fewer values than this are handled sooner than a thread starts.
  static constexpr std::size_t kWorthSharing = 32768;

  Workers(Monitor& monitor, unsigned threads)
      : monitor_(&monitor), threads_(threads) {}

  Monitor& monitor() const { return *monitor_; }
  unsigned threads() const { return threads_; }
  Workers alone() const { return {*monitor_, 1}; }
  Workers for_values(std::size_t values) const {
    return values < kWorthSharing ? alone() : *this;
  }

  // Runs task(0) .. task(count - 1), handed out in order. The first exception
  // stops the rest, and is rethrown here once every thread has ended.
  template <class Task>
  void for_each(std::size_t count, Task&& task) const {
    if (threads_ > 1 && count > 1) {
      share(count, std::ref(task));
    } else {
      for (std::size_t i = 0; i < count; ++i) task(i);
    }
  }

  // Runs task(i, workers) for each of some nodes. One alone gets all the
  // threads.
  template <class Task>
  void for_nodes(std::size_t count, Task&& task) const {
    for_each(count,
             [&](std::size_t i) { task(i, count == 1 ? *this : alone()); });
  }

  // Runs task(j, workers) for each of some columns. If they are too few to keep
  // the threads busy, each gets them all in turn.
  template <class Task>
  void for_columns(std::size_t count, Task&& task) const {
    const bool many = count >= 4 * std::size_t{threads_};
    (many ? *this : alone()).for_each(count, [&](std::size_t j) {
      task(static_cast<Index>(j), many ? alone() : *this);
    });
  }

  // Runs task(first, n) for each block of at most `size` rows. The blocks are
  // the same for any number of threads.
  template <class Task>
  void for_blocks(std::size_t rows, std::size_t size, Task&& task) const {
    const std::size_t each = std::max(size, kWorthSharing / size * size);
    for_each((rows + each - 1) / each, [&](std::size_t k) {
      if (k > 0) monitor_->check();
      const std::size_t end = std::min(rows, (k + 1) * each);
      for (std::size_t first = k * each; first < end; first += size) {
        task(static_cast<Index>(first),
             static_cast<Index>(std::min(size, end - first)));
      }
    });
  }

 private:
  void share(std::size_t count,
             const std::function<void(std::size_t)>& task) const;

  Monitor* monitor_;
  unsigned threads_;
};

}  // namespace cartreg
