#include "core/util/workers.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

namespace cartreg {
namespace {

constexpr std::chrono::milliseconds kPollEvery{100};

// Unwinds a thread after another has failed. The failure is what is reported.
struct Stopped : std::exception {};

}  // namespace

void Monitor::check() {
  if (stopped_.load(std::memory_order_relaxed)) throw Stopped();
  if (std::this_thread::get_id() != owner_) return;
  if (Clock::now() - polled_ < kPollEvery) return;
  poll_(static_cast<double>(done_) / static_cast<double>(expected_));
  polled_ = Clock::now();
}

void Workers::share(std::size_t count,
                    const std::function<void(std::size_t)>& task) const {
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::condition_variable ended;
  std::size_t helpers_done = 0;
  std::exception_ptr failure;

  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      if (!failure) failure = std::current_exception();
      next = count;
      monitor_->stop();
    }
  };
  const auto take_tasks = [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };

  std::vector<std::thread> helpers;
  guarded([&] {
    try {
      while (helpers.size() + 1 < std::min<std::size_t>(threads_, count)) {
        helpers.emplace_back([&] {
          guarded(take_tasks);
          const std::lock_guard<std::mutex> lock(mutex);
          ++helpers_done;
          ended.notify_one();
        });
      }
    } catch (const std::system_error&) {
      // The system has no more threads to give: those started do the work.
    }
    take_tasks();
    for (;;) {
      std::unique_lock<std::mutex> lock(mutex);
      if (ended.wait_for(lock, kPollEvery,
                         [&] { return helpers_done == helpers.size(); })) {
        return;
      }
      lock.unlock();
      monitor_->check();
    }
  });
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cartreg
