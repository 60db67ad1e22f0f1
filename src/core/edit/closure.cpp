// Positive weights flow along the edges, which have no limit, into negative
// ones (Dinic's algorithm). What the leftovers can still reach is the closure.
#include "core/edit/closure.h"

#include <algorithm>
#include <cstddef>
#include <limits>

namespace cartreg {
namespace {

class Network {
 public:
  Network(const std::vector<double>& weights, const std::vector<Edge>& edges)
      : excess_(weights), out_(weights.size()) {
    for (const Edge& edge : edges) {
      out_[edge.from].push_back(arcs_.size());
      arcs_.push_back({edge.to, kInfinity});
      out_[edge.to].push_back(arcs_.size());
      arcs_.push_back({edge.from, 0});
    }
  }

  // Finds each vertex's distance from any excess. Returns whether that reaches
  // some deficit.
  bool explore() {
    distance_.assign(size(), kUnreached);
    tried_.assign(size(), 0);
    std::vector<Index> queue;
    for (Index v = 0; v < size(); ++v) {
      if (excess_[v] <= 0) continue;
      distance_[v] = 0;
      queue.push_back(v);
    }
    bool found = false;
    for (std::size_t k = 0; k < queue.size(); ++k) {
      found = found || excess_[queue[k]] < 0;
      for (const std::size_t a : out_[queue[k]]) {
        if (arcs_[a].room <= 0 || reached(arcs_[a].to)) continue;
        distance_[arcs_[a].to] = distance_[queue[k]] + 1;
        queue.push_back(arcs_[a].to);
      }
    }
    return found;
  }

  // Sends a vertex's excess along shortest paths, while there are any.
  void drain(Index source) {
    std::vector<std::size_t> path;
    while (excess_[source] > 0) {
      const Index at = path.empty() ? source : arcs_[path.back()].to;
      if (excess_[at] < 0) {
        send(source, path);
        path.clear();
      } else if (tried_[at] < out_[at].size()) {
        const std::size_t a = out_[at][tried_[at]];
        if (arcs_[a].room > 0 && distance_[arcs_[a].to] == distance_[at] + 1) {
          path.push_back(a);
        } else {
          ++tried_[at];
        }
      } else if (path.empty()) {
        return;
      } else {
        ++tried_[arcs_[path.back() ^ 1U].to];
        path.pop_back();
      }
    }
  }

  Index size() const { return static_cast<Index>(excess_.size()); }
  bool reached(Index v) const { return distance_[v] != kUnreached; }

 private:
  static constexpr Index kUnreached = std::numeric_limits<Index>::max();

  // An arc and its reverse are neighbours.
  struct Arc {
    Index to;
    double room;
  };

  void send(Index source, const std::vector<std::size_t>& path) {
    const Index sink = arcs_[path.back()].to;
    double flow = std::min(excess_[source], -excess_[sink]);
    for (const std::size_t a : path) flow = std::min(flow, arcs_[a].room);
    for (const std::size_t a : path) {
      arcs_[a].room -= flow;
      arcs_[a ^ 1U].room += flow;
    }
    excess_[source] -= flow;
    excess_[sink] += flow;
  }

  std::vector<double> excess_;
  std::vector<Arc> arcs_;
  std::vector<std::vector<std::size_t>> out_;
  std::vector<Index> distance_;
  std::vector<std::size_t> tried_;  // of each vertex's arcs, in this phase
};

}  // namespace

std::vector<bool> heaviest_closure(const std::vector<double>& weights,
                                   const std::vector<Edge>& edges,
                                   Monitor& monitor) {
  Network network(weights, edges);
  while (network.explore()) {
    monitor.check();
    for (Index v = 0; v < network.size(); ++v) network.drain(v);
  }
  std::vector<bool> closure(network.size());
  for (Index v = 0; v < network.size(); ++v) closure[v] = network.reached(v);
  return closure;
}

}  // namespace cartreg
