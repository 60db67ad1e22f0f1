// Answers the search's open bins. Sorting their rows is most of what is left to
// the processor, so where they hold many, each is first summed in narrow parts,
// of which the search then opens few.
#pragma once

#include <deque>

#include "core/source/gpu/histogram_builder.h"

namespace cartreg::gpu {

class Opener {
 public:
  // An `eager` one divides bins however few their rows.
  Opener(TiledRows& rows, HistogramBuilder& histograms, bool eager)
      : rows_(rows), histograms_(histograms), eager_(eager) {}

  void open(Batch nodes, const Workers& workers);

  // Frees what the last batch's histograms pointed to.
  void forget();

 private:
  // One column of one node.
  struct Opening {
    SplitSearch* node;
    Index column;

    Histogram& histogram() const { return node->columns[column]; }
  };
  using Openings = std::vector<Opening>;

  // How a histogram's open bins were divided.
  struct Parts {
    Index each;                  // a power of two
    std::vector<Index> buckets;  // that were divided
    std::vector<Span> spans;  // of all `kBuckets` buckets, and then the parts
  };

  Index parts_for(const Histogram& histogram) const;
  void select(const Opening& opening, Selection& selection) const;
  void divide(const Openings& openings, const Workers& workers);
  void replace_bins(const Opening& opening, const Index* cells) const;
  void collect(const Openings& openings, const Workers& workers);

  TiledRows& rows_;
  HistogramBuilder& histograms_;
  bool eager_;
  std::map<const Histogram*, Parts> parts_;
  std::deque<Buffer<double>> collected_;
  Array<double> found_{rows_.table.device};
};

}  // namespace cartreg::gpu
