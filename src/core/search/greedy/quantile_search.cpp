// Bound, then refine, for quantiles. Their loss is no function of a bucket's
// sums, so the rows must be in memory. Columns that could win are put in order
// as far as their open buckets need.
#include "core/search/greedy/examine.h"
#include "core/search/greedy/quantile_bound.h"

namespace cartreg {
namespace {

// Fewer rows than this are sorted sooner than they are bounded.
constexpr Index kFewestBounded = 600;

// Buckets that no cut parts, or one whose rows are to be sorted.
struct BucketRun {
  Index first;
  Index last;
  Index n;
  bool is_open;
  bool is_sorted;
};

// A bucket is open if any of its slices is.
std::vector<BucketRun> bucket_runs(const QuantileBound::Column& column,
                                   const BucketedColumn& bucketed,
                                   double floor) {
  BucketSet open;
  for (const QuantileBound::Bin& bin : column.bins) {
    if (!(bin.cap < floor) && bin.first != kMissingBucket) open.add(bin.first);
  }
  std::vector<BucketRun> runs;
  for (const QuantileBound::Bin& bin : column.bins) {
    const bool is_open = open.has[bin.first] == 1;
    const Span& span = bucketed.spans[bin.first];
    if (runs.empty() || bin.first == kMissingBucket ||
        (bin.first != runs.back().first && (is_open || runs.back().is_open)))
      runs.push_back(
          {bin.first, 0, 0, is_open, is_open && span.lowest < span.highest});
    runs.back().last = bin.last;
    runs.back().n += bin.n;
  }
  return runs;
}

// One column of a node as a sequence for the scan. A long run of buckets is one
// atom, which a child takes in 64 rows at a time.
class QuantileAtoms {
 public:
  QuantileAtoms(const QuantileLoss& loss, const BucketedRows& node, Index j,
                const std::vector<BucketRun>& runs) {
    const NodeRows& rows = node.rows;
    const auto is_whole = [&](const BucketRun& run) {
      return !run.is_sorted && run.n > rows.n / 32;
    };
    BucketSet apart;
    std::array<Index, kBuckets> run_of;
    std::vector<Index> next;  // atom of each run
    for (const BucketRun& run : runs) {
      BucketSet own;
      for (Index b = run.first; b <= run.last; ++b) {
        (is_whole(run) ? own : apart).add(b);
        run_of[b] = next.size();
      }
      observed_ = run.first == kMissingBucket ? size() : kUnlimited;
      next.push_back(size());
      const Keyed atom{node.buckets.column(j).spans[run.last].highest,
                       kWhole + static_cast<Index>(wholes_.size())};
      atoms_.insert(atoms_.end(), is_whole(run) ? 1 : run.n, atom);
      if (is_whole(run))
        wholes_.push_back(loss.blocks_of(node.find(j, own).data()));
    }
    observed_ = std::min(observed_, size());

    const Pack* packs = node.packs_of(j);
    const Index slot = node.buckets.slot_of(j);
    each_bit(node.find(j, apart).data(), rows.n,
             [&](Index i) { atoms_[next[run_of[packs[i][slot]]]++].id = i; });
    Buffer<Keyed> spare;
    for (std::size_t k = 0; k < runs.size(); ++k) {
      if (!runs[k].is_sorted) continue;
      spare.resize(runs[k].n);
      Keyed* first = &atoms_[next[k] - runs[k].n];
      for (Index i = 0; i < runs[k].n; ++i)
        first[i].key = rows.x(j, first[i].id);
      sort_by_key(first, spare.data(), runs[k].n);
    }
  }

  Index size() const { return static_cast<Index>(atoms_.size()); }
  Index observed() const { return observed_; }
  double value(Index i) const { return atoms_[i].key; }
  bool separates(Index i) const { return value(i) != value(i + 1); }
  void add(const QuantileLoss& loss, QuantileLoss::Side& side, Index i) const {
    const Index id = atoms_[i].id;
    if (id < kWhole) {
      loss.add(side, id);
    } else {
      loss.add(side, wholes_[id - kWhole]);
    }
  }

 private:
  static constexpr Index kWhole = RefinedBins::kWholeBin;

  Buffer<Keyed> atoms_;
  Index observed_ = 0;
  std::vector<std::vector<QuantileLoss::Block>> wholes_;
};

// The cuts that gain more than all before them, with missing values on the same
// side. Ties go to the lowest cut, so the winner is among these.
std::vector<Candidate> record_cuts(const NodeContext<QuantileLoss>& node,
                                   Index j, const QuantileAtoms& atoms,
                                   double floor) {
  std::vector<Candidate> records;
  const auto keep = [&](const Candidate& cut) {
    if (!records.empty() && records.back().missing_left == cut.missing_left &&
        cut.gain <= records.back().gain)
      return;
    while (!records.empty() && records.back().gain < node.tie_with(cut.gain))
      records.pop_back();
    records.push_back(cut);
  };
  const CutScan::Visit visit(keep);
  CutScan out(node, floor, &visit);
  out(NumericCuts<QuantileLoss, QuantileAtoms>(node, j, atoms));
  return records;
}

class QuantileSplitter final : public RowSplitter<QuantileLoss, Pinball> {
 public:
  using RowSplitter::RowSplitter;

  bool orders_rows() const override { return true; }

 private:
  void search(const NodeContext<QuantileLoss>& node, const NodeRows& rows,
              SplitSearch& split_search,
              const Workers& workers) const override {
    const OpenNode& open_node = split_search.open_node;
    const bool bounds = open_node.memory->suits_buckets(open_node) &&
                        (rows.n >= kFewestBounded || node.settings.buckets > 0);
    if (!bounds || !search_buckets(node, rows, split_search, workers))
      RowSplitter::search(node, rows, split_search, workers);
  }

  // Returns false if the bounds leave so much open that sorting pays.
  static bool search_buckets(const NodeContext<QuantileLoss>& node,
                             const NodeRows& rows, SplitSearch& split_search,
                             const Workers& workers) {
    const OpenNode& open_node = split_search.open_node;
    const BucketedRows bucketed = open_node.memory->bucketed(open_node);
    const Index width = node.table.width();
    const QuantileBound bound(node.loss, bucketed, node.settings);
    std::vector<QuantileBound::Column> columns(width);
    workers.for_columns(bucketed.tree_packs.size(),
                        [&](Index pack, const Workers& team) {
                          workers.monitor().check();
                          bound.group(pack, columns, team);
                        });

    double floor = -kInfinity;
    std::vector<Index> open;
    const auto raise_floor = [&] {
      for (Index j = 0; j < width; ++j) {
        // A constraint may forbid the cut that reaches a column's gain.
        if (node.column(j).direction == 0)
          floor =
              std::max(floor, node.tie_with(node.tie_with(columns[j].reached)));
      }
      open.clear();
      for (Index j = 0; j < width; ++j) {
        const auto& bins = columns[j].bins;
        if (std::any_of(bins.begin(), bins.end(), [&](const auto& bin) {
              return !(bin.cap < floor) && bin.first != kMissingBucket;
            }))
          open.push_back(j);
      }
    };
    raise_floor();
    for (const bool slices : {false, true}) {
      workers.for_each(open.size(), [&](std::size_t k) {
        workers.monitor().check();
        bound.refine(open[k], floor, slices, columns[open[k]]);
      });
      raise_floor();
    }

    std::vector<std::vector<BucketRun>> runs(width);
    double unsorted = 0;
    for (const Index j : open) {
      runs[j] = bucket_runs(columns[j], bucketed.buckets.column(j), floor);
      for (const BucketRun& run : runs[j])
        unsorted += run.is_sorted ? run.n : 0;
    }
    columns.clear();
    if (sorting_pays(open_node, node.settings, unsorted / rows.n / width))
      return false;

    std::vector<std::vector<Candidate>> records(width);
    workers.for_each(open.size(), [&](std::size_t k) {
      const Index j = open[k];
      workers.monitor().check();
      records[j] =
          record_cuts(node, j, {node.loss, bucketed, j, runs[j]}, floor);
    });
    split_search.choice =
        choose_split(node, floor, workers, [&](Index j, CutScan& out) {
          for (const Candidate& cut : records[j]) {
            if (out.offer(cut.gain)) out.visit(cut);
          }
          if (node.column(j).scale != Scale::kCategory) return;
          Buffer<Entry> order(rows.n);
          sort_column(rows, j, order.data());
          with_sorted_cuts(node, rows, j, {order.data(), order.data() + rows.n},
                           out);
        });
    return true;
  }
};

}  // namespace

std::shared_ptr<const Splitter> quantile_splitter(const LossSpec& loss) {
  return std::make_shared<QuantileSplitter>(
      Pinball{loss.parameter, loss.scale});
}

}  // namespace cartreg
