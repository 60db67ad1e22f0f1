// One numeric column of a node, as segments of rows that follow each other.
//
// The cuts between segments give a gain that is surely reached. A segment is
// a bucket, which is opened only if a cut in it could match that gain, or some
// sorted rows, whose cuts are capped one by one. What is left goes to the scan.
#pragma once

#include <vector>

#include "core/data/buckets.h"
#include "core/search/greedy/linear_error.h"
#include "core/search/greedy/scan.h"

namespace cartreg {

using LinearNode = NodeContext<LinearError>;

// A gain below this cannot win or tie, if some cut gains `reached`.
double floor_under(const LinearNode& node, double reached);

class Segments {
 public:
  // From the column's sorted rows.
  Segments(const LinearNode& node, Index column, Run sorted);
  // From its buckets. `packs` are the node's.
  Segments(const LinearNode& node, Index column, const Buckets& buckets,
           const Pack* packs);

  // The best gain between segments, unless that is less than `rival`.
  double reach(double rival);

  // How many rows open() would sort.
  Index open_rows(double floor) const;
  // Sorts the buckets in which a cut may gain `floor`, and joins the others.
  void open(double floor);

  // Finds the cuts that may gain `floor`, and returns whether there are any.
  bool screen(double floor);

  // Those cuts, as a sequence for the scan.
  Index size() const { return static_cast<Index>(atoms_.size()); }
  Index observed() const { return size() - (missing_.sums.n > 0 ? 1 : 0); }
  bool separates(Index i) const { return atoms_[i].separates; }
  double value(Index i) const;
  void add(const LinearError& loss, LinearError::Side& side, Index i) const;

 private:
  struct Segment {
    RowSums sums;
    Run rows{};           // empty unless they are sorted
    double value = kNaN;  // of its rows, if they all have the same
    Index bucket = 0;
    double edge = -kInfinity;  // the gain of the cut after it
    double cap = -kInfinity;   // on the gains in an unsorted one

    bool is_constant() const { return !std::isnan(value); }
    bool is_sorted() const { return rows.first != rows.last; }
  };
  // A whole segment, or else one row.
  struct Atom {
    const Segment* whole;
    Index position;
    bool separates;
  };

  void append_sorted(Run rows, Index before);
  bool matters(std::size_t i, double floor) const;
  template <class Visit>
  void walk(Visit&& visit) const;

  const LinearNode& node_;
  Index column_;
  RowValues values_;
  const Pack* packs_ = nullptr;
  Index slot_ = 0;
  std::vector<Segment> segments_;
  Segment missing_;
  Buffer<Entry> opened_;
  std::vector<Atom> atoms_;
};

}  // namespace cartreg
