// Checks that a device and every path of the processor grow the same trees, and
// times them. Device 0 stands for none.
//
//   gpu-bench                         lists the devices and the paths
//   gpu-bench DEVICE check ROWS...    compares trees on hard tables
//   gpu-bench DEVICE time ROWS...     times whole fits
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <thread>

#include "core/fit/fit.h"
#include "core/search/splitter.h"
#include "core/source/gpu/device_sums.h"
#include "core/source/memory/memory_rows.h"
#include "core/util/simd.h"
#include "tables.h"

namespace {

using namespace cartreg;

Request request_for(const LossSpec& loss, bool weighted, Index depth) {
  Request request;
  request.settings.loss = make_loss(loss);
  request.settings.leaf_model = std::make_shared<ConstantModel>();
  request.settings.splitter =
      loss.family == LossSpec::Family::kSquared   ? squared_splitter(weighted)
      : loss.family == LossSpec::Family::kPinball ? quantile_splitter(loss)
                                                  : tweedie_splitter(loss);
  request.settings.max_depth = depth;
  return request;
}

// One way to fit.
struct Path {
  std::string simd;
  unsigned threads;
  const gpu::DeviceInfo* device = nullptr;

  std::string name() const {
    return (device != nullptr ? "device, " : "") + simd + ", " +
           std::to_string(threads) + (threads == 1 ? " thread" : " threads");
  }
};

// The processor's kernels that this machine can run, the widest last.
std::vector<std::string> simd_paths() {
  unsetenv("CARTREG_SIMD");
  std::vector<std::string> names{"portable", "avx2", "avx512"};
  names.resize(static_cast<std::size_t>(vector_set()) + 1);
  return names;
}

unsigned cores() { return std::max(std::thread::hardware_concurrency(), 2U); }

Tree fit_by(const Path& path, const Sample& sample, const Request& request) {
  setenv("CARTREG_SIMD", path.simd.c_str(), 1);
  Monitor monitor([](double) {});
  const Workers workers(monitor, path.threads);
  MemoryStore store(
      sample, request.settings, workers,
      path.device != nullptr ? gpu::accelerator(*path.device) : nullptr);
  Tree tree = fit(sample, store, request, workers).tree;
  if (path.device != nullptr && monitor.share_elsewhere() == 0)
    throw std::logic_error("The device summed nothing.");
  return tree;
}

bool same_tree(const Tree& a, const Tree& b) {
  return std::equal(a.nodes.begin(), a.nodes.end(), b.nodes.begin(),
                    b.nodes.end(), [](const Node& x, const Node& y) {
                      return x.n == y.n && x.right == y.right &&
                             x.stop == y.stop &&
                             (x.is_leaf() || x.split == y.split) &&
                             x.value == y.value && x.weight == y.weight;
                    });
}

struct LossCase {
  const char* name;
  double parameter;
  double (*response)(double y);  // makes it legal
};

const LossCase kLosses[] = {
    {"squared_error", kNaN, [](double y) { return y; }},
    {"absolute_error", 0.5, [](double y) { return y; }},
    {"poisson", 1, [](double y) { return std::floor(std::abs(y) / 12); }},
    {"tweedie", 1.5, [](double y) { return std::max(y - 12, 0.0); }},
    {"gamma", 2, [](double y) { return y == 0 ? 1 : std::abs(y); }}};

// Each table is grown as usual, and with every node searched by buckets.
bool check(const gpu::DeviceInfo* device, Index rows) {
  const Path reference{"portable", 1};
  std::vector<Path> paths;
  for (const std::string& simd : simd_paths()) paths.push_back({simd, cores()});
  if (device != nullptr) paths.push_back({paths.back().simd, cores(), device});
  std::printf("%u rows. Compared with %s:", rows, reference.name().c_str());
  for (const Path& path : paths) std::printf(" [%s]", path.name().c_str());
  std::printf("\n");

  bool all_same = true;
  for (const bench::HardCase& hard_case : bench::kHardCases) {
    std::printf("%-15s", hard_case.name);
    for (const LossCase& loss : kLosses) {
      bench::Data data = bench::hard_table(hard_case, rows);
      for (double& y : data.y) y = std::isnan(y) ? y : loss.response(y);
      const Sample sample = data.sample();
      const LossSpec spec(loss.name, loss.parameter, 0);
      Request request = request_for(spec, sample.weighted(), 7);
      std::string differing;
      for (const int buckets : {-1, 255}) {
        request.settings.buckets = buckets;
        const Tree expected = fit_by(reference, sample, request);
        for (const Path& path : paths) {
          if (path.device != nullptr &&
              request.settings.splitter->orders_rows())
            continue;
          if (!same_tree(expected, fit_by(path, sample, request)))
            differing += " [" + path.name() + "]";
        }
      }
      std::printf(" %s %s%s", loss.name, differing.empty() ? "same" : "DIFFERS",
                  differing.c_str());
      all_same &= differing.empty();
    }
    std::printf("\n");
    std::fflush(stdout);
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

// The device's times include every transfer, but not opening it.
bool time_fits(const gpu::DeviceInfo* device, Index rows) {
  const bench::Data data = bench::friedman(rows, 20);
  const Request request = request_for({"squared_error", kNaN, 0}, false, 10);
  std::vector<Path> paths;
  for (const unsigned threads : std::set<unsigned>{2, cores()}) {
    for (const std::string& simd : simd_paths())
      paths.push_back({simd, threads});
    if (device != nullptr)
      paths.push_back({paths.back().simd, threads, device});
  }
  std::vector<Tree> trees(paths.size());
  std::vector<std::array<double, 3>> times(paths.size());
  for (std::size_t round = 0; round < 3; ++round) {
    for (std::size_t k = 0; k < paths.size(); ++k) {
      times[k][round] =
          seconds([&] { trees[k] = fit_by(paths[k], data.sample(), request); });
    }
  }
  bool all_same = true;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    std::sort(times[k].begin(), times[k].end());
    const bool same = same_tree(trees[0], trees[k]);
    std::printf("%u rows; %-30s %7.3f s (ratio %5.2f); tree %s\n", rows,
                paths[k].name().c_str(), times[k][1], times[0][1] / times[k][1],
                same ? "same" : "DIFFERS");
    all_same &= same;
  }
  std::fflush(stdout);
  return all_same;
}

bool run(const std::vector<std::string>& words) {
  const std::vector<gpu::DeviceInfo> devices = gpu::list_devices();
  if (words.size() < 3 || (words[1] != "check" && words[1] != "time")) {
    std::printf("Usage: gpu-bench DEVICE check|time ROWS...\n");
    for (std::size_t i = 0; i < devices.size(); ++i) {
      std::printf("Device %zu: %s (%s)\n", i + 1, devices[i].name.c_str(),
                  devices[i].type.c_str());
    }
    for (const std::string& simd : simd_paths())
      std::printf("Processor path: %s\n", simd.c_str());
    return words.empty();
  }
  const std::size_t chosen = std::stoul(words[0]);
  if (chosen > devices.size()) throw gpu::Failure("There is no such device.");
  const gpu::DeviceInfo* info = chosen > 0 ? &devices[chosen - 1] : nullptr;
  if (info != nullptr) {
    std::printf("%s (%s) opened in %.3f s\n", info->name.c_str(),
                info->type.c_str(), seconds([&] { gpu::accelerator(*info); }));
  }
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
