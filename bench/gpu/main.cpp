// Checks that a device grows the processor's trees, and times the two.
//
//   gpu-bench                         lists the devices
//   gpu-bench DEVICE check ROWS       compares trees on hard tables
//   gpu-bench DEVICE time ROWS...     times whole fits
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include "core/fit/fit.h"
#include "core/search/splitter.h"
#include "core/source/gpu/device_store.h"
#include "core/source/memory/memory_rows.h"
#include "tables.h"

namespace {

using namespace cartreg;

Request request_for(const LossSpec& loss, bool weighted, Index depth) {
  Request request;
  request.settings.loss = make_loss(loss);
  request.settings.leaf_model = std::make_shared<ConstantModel>();
  request.settings.splitter = loss.family == LossSpec::Family::kSquared
                                  ? squared_splitter(weighted)
                                  : tweedie_splitter(loss);
  request.settings.max_depth = depth;
  return request;
}

Tree fit_on_processor(const Sample& sample, const Request& request,
                      unsigned threads) {
  Monitor monitor([](double) {});
  const Workers workers(monitor, threads);
  MemoryStore store(sample, request.settings, workers);
  return fit(sample, store, request, workers).tree;
}

Tree fit_on_device(std::shared_ptr<gpu::Device> device, const Sample& sample,
                   const Request& request) {
  Monitor monitor([](double) {});
  const Workers workers(monitor, 2);
  gpu::DeviceStore store(std::move(device), sample, request.settings, workers);
  Tree tree = fit(sample, store, request, workers).tree;
  if (tree.size() > 1 && !(monitor.share_elsewhere() > 0))
    throw std::logic_error("The kernels split nothing.");
  return tree;
}

bool same_tree(const Tree& a, const Tree& b) {
  const auto close = [](double x, double y) {
    return std::abs(x - y) <= 1e-9 * std::abs(x);
  };
  return std::equal(a.nodes.begin(), a.nodes.end(), b.nodes.begin(),
                    b.nodes.end(), [&](const Node& x, const Node& y) {
                      return x.n == y.n && x.right == y.right &&
                             x.stop == y.stop &&
                             (x.is_leaf() || x.split == y.split) &&
                             close(x.value, y.value) &&
                             close(x.weight, y.weight);
                    });
}

struct LossCase {
  const char* name;
  double parameter;
  double (*response)(double y);  // makes it legal
};

const LossCase kLosses[] = {
    {"squared_error", kNaN, [](double y) { return y; }},
    {"poisson", 1, [](double y) { return std::floor(std::abs(y) / 12); }},
    {"tweedie", 1.5, [](double y) { return std::max(y - 12, 0.0); }},
    {"gamma", 2, [](double y) { return y == 0 ? 1 : std::abs(y); }}};

// Each table is grown as usual, and with every node kept on the device.
bool check(const gpu::DeviceInfo& info, Index rows) {
  const auto device = std::make_shared<gpu::Device>(info);
  bool all_same = true;
  for (const bench::HardCase& hard_case : bench::kHardCases) {
    std::printf("%-15s", hard_case.name);
    for (const LossCase& loss : kLosses) {
      bench::Data data = bench::hard_table(hard_case, rows);
      for (double& y : data.y) y = std::isnan(y) ? y : loss.response(y);
      const Sample sample = data.sample();
      Request request =
          request_for({loss.name, loss.parameter, 0}, sample.weighted(), 7);
      const Tree expected = fit_on_processor(sample, request, 2);
      bool same = same_tree(expected, fit_on_device(device, sample, request));
      request.settings.buckets = 255;
      same &= same_tree(expected, fit_on_device(device, sample, request));
      std::printf(" %s %s", loss.name, same ? "same" : "DIFFERS");
      all_same &= same;
    }
    std::printf("\n");
  }
  return all_same;
}

template <class Work>
double seconds(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

// The device's time includes opening it, building the kernels and all
// transfers.
bool time_fits(const gpu::DeviceInfo& info, Index rows) {
  const bench::Data data = bench::friedman(rows, 20);
  const Request request = request_for({"squared_error", kNaN, 0}, false, 10);
  const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  std::array<Tree, 3> trees;
  std::array<std::array<double, 3>, 3> times;  // by contender and round
  for (std::size_t round = 0; round < 3; ++round) {
    times[0][round] = seconds([&] {
      trees[0] = fit_on_device(std::make_shared<gpu::Device>(info),
                               data.sample(), request);
    });
    for (const std::size_t k : {1, 2}) {
      times[k][round] = seconds([&] {
        trees[k] = fit_on_processor(data.sample(), request, k == 1 ? 2 : cores);
      });
    }
  }
  for (auto& rounds : times) std::sort(rounds.begin(), rounds.end());
  const bool same = same_tree(trees[1], trees[0]);
  std::printf(
      "%u rows: device %.3f s; 2 threads %.3f s (ratio %.2f); all %u cores "
      "%.3f s (ratio %.2f); tree %s\n",
      rows, times[0][1], times[1][1], times[1][1] / times[0][1], cores,
      times[2][1], times[2][1] / times[0][1], same ? "same" : "DIFFERS");
  return same;
}

bool run(const std::vector<std::string>& words) {
  const std::vector<gpu::DeviceInfo> devices = gpu::list_devices();
  if (words.size() < 3 || (words[1] != "check" && words[1] != "time")) {
    std::printf("Usage: gpu-bench DEVICE check|time ROWS...\n");
    for (std::size_t i = 0; i < devices.size(); ++i) {
      std::printf("Device %zu: %s (%s)\n", i + 1, devices[i].name.c_str(),
                  devices[i].type.c_str());
    }
    return words.empty();
  }
  const std::size_t chosen = std::stoul(words[0]) - 1;
  if (chosen >= devices.size()) throw gpu::Failure("There is no such device.");
  const gpu::DeviceInfo& info = devices[chosen];
  std::printf("On %s (%s)\n", info.name.c_str(), info.type.c_str());
  bool same = true;
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    const auto rows = static_cast<Index>(std::stod(*word));
    same &= words[1] == "check" ? check(info, rows) : time_fits(info, rows);
  }
  return same;
}

}  // namespace

int main(int count, char** words) {
  try {
    return run({words + 1, words + count}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
