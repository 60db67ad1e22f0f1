// A tree's rows on a device, and how kernels are pointed at them.
#pragma once

#include "core/source/gpu/device_store.h"
#include "core/source/gpu/kernels.h"

namespace cartreg::gpu {

// A batch that needs more scratch space than this is taken in parts.
inline constexpr std::size_t kScratchBytes = std::size_t{64} << 20;

// A test for each job, and the tables that they point into.
struct Selection {
  std::vector<Test> tests;
  std::vector<Index> routes;       // by cell: `kNone`, `kWhole` or a first part
  std::vector<double> edges;       // by part: its top value
  std::vector<std::uint8_t> kept;  // by part: whether its rows pass
};

// The rows lie by position, in two halves: a split moves a node's range from
// the half of its depth to the other.
class TiledRows {
 public:
  TiledRows(const DeviceTable& source, const Rows& rows);

  Index start(const OpenNode& open_node) const {
    return open_node.depth % 2 * n + open_node.begin;
  }
  std::vector<Tile> tiles_of(const std::vector<const OpenNode*>& jobs) const;
  Rows fetch(Index first, Index count) const;

  // Makes these nodes the jobs of the launches that follow, and perhaps gives
  // each a test.
  void aim(const std::vector<const OpenNode*>& jobs);
  void aim(const std::vector<const OpenNode*>& jobs,
           const Selection& selection);
  std::size_t tiles() const { return tiles_.size(); }

  // Runs a kernel whose first arguments are the rows, with `groups` work-groups
  // to a tile.
  template <class... Rest>
  void run(const char* kernel, std::size_t groups, const Rest&... rest) const {
    table.device.run(
        kernel, tiles() * groups,
        {table.x, table.buckets, table.first_cells, table.rows, table.stride,
         sent_tiles_, order_, y, w, weighted, rest...});
  }

  // The same for a kernel that next takes the selection.
  template <class... Rest>
  void run_selected(const char* kernel, const Rest&... rest) const {
    run(kernel, 1, tests_, routes_, edges_, kept_, rest...);
  }

  // Marks the rows that pass, and runs a kernel that sends them on. Job k must
  // have `expected[k]` of them, and its rows go from `places[k]` on.
  template <class... Rest>
  void pick(const std::vector<Index>& expected,
            const std::vector<Places>& places, const char* kernel,
            const Rest&... rest) {
    mark(expected, places);
    run(kernel, 1, tests_, marks_, places_, rest...);
  }

  const DeviceTable& table;
  const Index n;
  const Index weighted;
  Array<double> y{table.device, std::size_t{2} * n};
  Array<double> w{table.device, std::size_t{2} * n* weighted};

 private:
  void mark(const std::vector<Index>& expected, std::vector<Places> places);

  // Has a third part, for rows on their way to memory.
  Array<Index> order_{table.device, std::size_t{3} * n};
  std::vector<Tile> tiles_;
  Array<Tile> sent_tiles_{table.device};
  Array<Test> tests_{table.device};
  Array<Index> routes_{table.device};
  Array<double> edges_{table.device};
  Array<std::uint8_t> kept_{table.device};
  Array<Index> marks_{table.device};
  Array<Index> counts_{table.device};
  Array<Places> places_{table.device};
};

inline std::vector<const OpenNode*> open_nodes_of(SplitSearch* const* first,
                                                  SplitSearch* const* last) {
  std::vector<const OpenNode*> open_nodes;
  for (; first != last; ++first) open_nodes.push_back(&(*first)->open_node);
  return open_nodes;
}

}  // namespace cartreg::gpu
