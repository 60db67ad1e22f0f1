// The form in which rows are summed by bucket: as whole numbers.
//
// Those add in any order, on any thread or device, and a larger child's sums
// are exactly its parent's less the smaller child's. A row has a few lanes of
// 64 bits. A quantity takes one lane, or more if it needs more digits:
//
//   count and squares   share a lane; the squares are rounded up
//   residual            rounded by less than a sum of doubles would round it
//   weight, response    exact, so that light rows and zeros are not lost
//
// Absolute residuals about a child's own centre cannot be had by subtraction.
// By Cauchy and Schwarz they are at most sqrt(weight * squares), which can.
#pragma once

#include <cstdint>

#include "core/data/histogram.h"
#include "core/data/totals.h"

namespace cartreg {

// Two lanes, which are added at once and modulo 2^64.
using Lanes = std::uint64_t __attribute__((vector_size(16)));

// What decides the digits that a tree's rows need. A grain is the greatest
// power of two of which they are all multiples.
struct Grains {
  bool weighted = false;
  double lightest = 1;
  double heaviest = 1;
  double weight = 1;
  double response = kInfinity;  // of w y, if the loss needs that
};

Grains grains_of(const NodeRows& rows, Extra extra);

// A scale for the rows of one node, and of the nodes below that it suits.
class FixedPoint {
 public:
  FixedPoint(const Totals& totals, Extra extra, const Grains& grains);

  bool suits(const Totals& totals) const;

  // A row adds `planes()` terms to one of `places()` sets of cells. Only
  // classes have more than one place.
  Index planes() const { return (lanes_ + 1) / 2; }
  Index places() const { return places_; }
  Index cells_per_bucket() const { return planes() * places_; }

  // Sets terms[plane * rows.n + i], and places[i] if there are several.
  void terms(const NodeRows& rows, Lanes* terms, Index* places) const;

  // Consecutive buckets. Each has a cell at every `stride`, by place and then
  // by plane.
  struct Buckets {
    const Lanes* cells;
    std::size_t stride;
    Index first;
    Index count;
  };

  // Adds a bin for each that is occupied. `offset` is from `offset_of()`.
  void read(const Buckets& buckets, const Totals& totals, double offset,
            Histogram& histogram) const;

  // How far a node's centre lies from the scale's, given all of a column's
  // buckets. It takes in their mean rounding, so that they add up to `totals`.
  double offset_of(const Buckets& all, const Totals& totals) const;

 private:
  // The lanes of one quantity. Each has a unit of `step` times the last's.
  struct Digits {
    Index lane = 0;
    Index count = 0;
    double unit = 0;
    double step = 0;
    double finest = 0;

    void write(double* values, Index n, Lanes* terms) const;
    double read(const Lanes* cell, std::size_t stride) const;
  };

  Digits take_lanes(double total, double largest, double finest);
  double finest_residual(const Totals& totals) const;
  template <bool OnePlane>
  Index read_numbers(const Buckets& buckets, const Totals& totals,
                     double offset, Bin* bins, double* extra) const;
  Index read_classes(const Buckets& buckets, const Totals& totals, Bin* bins,
                     double* extra) const;

  Grains grains_;
  Index classes_;
  Index extras_;
  int count_bits_;  // the highest of lane 0
  Index lanes_ = 1;
  Index places_ = 1;
  double centre_;
  double square_unit_ = 0;
  Digits residual_;
  Digits weight_;
  Digits response_;     // none if the residuals are exact
  bool exact_ = false;  // as for counts of events
};

}  // namespace cartreg
