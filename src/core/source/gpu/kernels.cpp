// A table's values lie by column, and its buckets by row, a byte each. A tree's
// row numbers, responses and weights lie by position, a range to each node, and
// neighbouring work-items take neighbouring positions. No result depends on the
// order in which work-items run.
#include "core/source/gpu/kernels.h"

#include "core/data/buckets.h"

namespace cartreg::gpu {
namespace {

constexpr char kCommon[] = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint job, first, n; } Tile;
typedef struct { double weight, sum, lowest, highest, lightest, faintest; } Extent;
typedef struct { double sum, squares, absolute; } Spread;
typedef struct { uint first, columns, is_local; } Band;
typedef struct { double centre; int residual, weight, extra, unused; } FixedPointScale;
typedef struct { uint limbs, extra_at, per_class, all; } Words;
typedef struct { double threshold; uint column, routes, missing_left, parts; } Test;
typedef struct { uint marked, unmarked; } Places;

// Shares 0 .. n - 1 among the items of a work-group.
#define EACH(i, n) \
  for (uint i = get_local_id(0); i < (n); i += get_local_size(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// The first arguments of most kernels. Column j has the cells from
// first_cell[j] to first_cell[j + 1], and the last is for missing values.
#define TABLE global const double* x, global const uchar* buckets, \
  global const uint* first_cell, uint rows, uint stride
#define ROWS TABLE, global const Tile* tiles, global uint* order, \
  global double* y, global double* w, uint weighted
#define SELECTION global const Test* tests, global const uint* routes, \
  global const double* edges, global const uchar* kept
#define PICKED global const Test* tests, global const uint* marks, \
  global const Places* places
#define VALUE(row, j) x[(ulong)(j) * rows + (row)]
#define CELL(row, j) \
  cell_of(x, buckets, first_cell, rows, stride, row, j)

// A category with more levels than there are buckets is read by its codes.
uint cell_of(TABLE, uint row, uint j) {
  const uint cells = first_cell[j + 1] - first_cell[j];
  if (cells <= BUCKETS) return buckets[(ulong)row * stride + j];
  const double code = VALUE(row, j);
  return isnan(code) ? cells - 1 : (uint)code - 1;
}

// The part that holds a value, of those that start at `part`.
uint part_of(double value, global const double* edges, uint part, uint parts) {
  for (uint step = parts / 2; step > 0; step /= 2)
    part += value > edges[part + step - 1] ? step : 0;
  return part;
}
)";

constexpr char kPreparing[] = R"(
// A work-group buckets four columns of a tile, and writes a word for each row.
// Unused rows have no response, and their missing values do not count.
kernel void find_buckets(global const double* x, global const double* y,
                         global const double* all_edges,
                         global const uint* first_cell, uint rows, uint width,
                         global uint* buckets, global uint* has_missing) {
  local double edges[4 * BUCKETS];
  const uint words = (width + 3) / 4;
  const uint word = get_group_id(0) % words;
  const uint first = get_group_id(0) / words * TILE_ROWS;
  const uint columns = min(4u, width - 4 * word);
  EACH(k, columns * BUCKETS) edges[k] = all_edges[4 * word * BUCKETS + k];
  SYNC;

  uint missing = 0;
  EACH(i, min(TILE_ROWS, rows - first)) {
    const uint row = first + i;
    uint packed = 0;
    for (uint k = 0; k < columns; ++k) {
      const uint j = 4 * word + k;
      const double value = VALUE(row, j);
      uint bucket = 0;
      for (uint step = BUCKETS / 2; step > 0; step /= 2)
        bucket += value > edges[k * BUCKETS + bucket + step - 1] ? step : 0;
      if (isnan(value)) {
        bucket = first_cell[j + 1] - first_cell[j] - 1;
        missing |= isnan(y[row]) ? 0 : 1 << k;
      }
      packed |= (bucket & 255) << (8 * k);
    }
    buckets[(ulong)row * words + word] = packed;
  }
  for (uint k = 0; k < columns; ++k)
    if (missing >> k & 1) atomic_or(&has_missing[4 * word + k], 1);
}

kernel void gather(global const uint* order, uint n, global const double* from,
                   global double* to) {
  const uint first = get_group_id(0) * TILE_ROWS;
  EACH(i, min(TILE_ROWS, n - first)) to[first + i] = from[order[first + i]];
}
)";

constexpr char kTotalling[] = R"(
// Joins every item's `own` in a fixed order. Item 0 gets the result.
#define REDUCE(Type, own, join, to) \
  local Type shared[MOST_ITEMS]; \
  const uint item = get_local_id(0); \
  shared[item] = own; \
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) { \
    SYNC; \
    if (item < step) shared[item] = join(shared[item], shared[item + step]); \
  } \
  if (item == 0) to[get_group_id(0)] = shared[0]

Extent join_extents(Extent a, Extent b) {
  const Extent both = {a.weight + b.weight, a.sum + b.sum,
                       fmin(a.lowest, b.lowest), fmax(a.highest, b.highest),
                       fmin(a.lightest, b.lightest),
                       fmin(a.faintest, b.faintest)};
  return both;
}

Spread join_spreads(Spread a, Spread b) {
  const Spread both = {a.sum + b.sum, a.squares + b.squares,
                       a.absolute + b.absolute};
  return both;
}

kernel void measure_extents(ROWS, global Extent* extents) {
  const Tile tile = tiles[get_group_id(0)];
  Extent own = {0, 0, INFINITY, -INFINITY, INFINITY, INFINITY};
  EACH(i, tile.n) {
    const double response = y[tile.first + i];
    const double weight = weighted ? w[tile.first + i] : 1;
    const double term = weight * response;
    const Extent one = {weight, term, response, response, weight,
                        term > 0 ? term : INFINITY};
    own = join_extents(own, one);
  }
  REDUCE(Extent, own, join_extents, extents);
}

kernel void measure_spreads(ROWS, global const double* centres,
                            global Spread* spreads) {
  const Tile tile = tiles[get_group_id(0)];
  const double centre = centres[tile.job];
  Spread own = {0, 0, 0};
  EACH(i, tile.n) {
    const double r = y[tile.first + i] - centre;
    const double term = weighted ? w[tile.first + i] * r : r;
    const Spread one = {term, term * r, fabs(term)};
    own = join_spreads(own, one);
  }
  REDUCE(Spread, own, join_spreads, spreads);
}

double join_weights(double a, double b) { return a + b; }

// A work-group weighs one class in one tile.
kernel void weigh_classes(ROWS, uint classes, global double* weights) {
  const Tile tile = tiles[get_group_id(0) / classes];
  const double code = get_group_id(0) % classes;
  double own = 0;
  EACH(i, tile.n) {
    if (y[tile.first + i] == code) own += weighted ? w[tile.first + i] : 1;
  }
  REDUCE(double, own, join_weights, weights);
}
)";

// See bucket_cells.h for the form of the sums.
constexpr char kSumming[] = R"(
// A whole number, for a cell's words from `at` up: `low`, and then `high`.
typedef struct { ulong high; uint low, at; } Term;

// A value of at least 0, rounded to a count of 2^quantum, for the sum that
// starts at word `at`. It needs no arithmetic on doubles.
Term to_term(double value, int quantum, uint at) {
  const ulong bits = as_ulong(value);
  const int exponent = bits >> 52 & 2047;
  ulong digits = (bits & 0xFFFFFFFFFFFFFul) | (exponent > 0 ? 1ul << 52 : 0);
  int shift = max(exponent, 1) - 1075 - quantum;
  if (shift < 0) {
    digits = shift < -53 ? 0 : ((digits >> (-shift - 1)) + 1) >> 1;
    shift = 0;
  }
  const Term term = {digits >> (32 - shift % 32),
                     (uint)(digits << shift % 32), at + shift / 32};
  return term;
}

// Whoever makes a word wrap around carries into the next.
#define DEFINE_ADD(name, space) \
  void name(volatile space uint* cell, Term term) { \
    for (;; term.low = (uint)term.high, term.high >>= 32, ++term.at) { \
      if (term.low != 0) \
        term.high += atomic_add(cell + term.at, term.low) > ~term.low; \
      if (term.high == 0) return; \
    } \
  }
DEFINE_ADD(add_local, local)
DEFINE_ADD(add_global, global)

// All that a row adds to a cell. Terms that are not wanted are 0.
typedef struct { Term residual, weight, extra; } Terms;

Terms terms_of(double y, double w, uint weighted, Words words, FixedPointScale fixed_point) {
  const double r = w * (y - fixed_point.centre);
  const Terms terms = {
      to_term(fabs(r), fixed_point.residual, r < 0 ? 1 + words.limbs : 1),
      to_term(weighted ? w : 0, fixed_point.weight, 1 + 2 * words.limbs),
      words.per_class > 0
          ? to_term(w, fixed_point.extra, words.extra_at + (uint)y * words.per_class)
          : to_term(words.extra_at < words.all ? w * y : 0, fixed_point.extra,
                    words.extra_at)};
  return terms;
}

#define TERMS(at) \
  terms_of(y[at], weighted ? w[at] : 1, weighted, words, fixed_point)
#define ADD_ROW(add, cell) { \
    atomic_inc(cell); \
    add(cell, terms.residual); \
    add(cell, terms.weight); \
    add(cell, terms.extra); \
  }

// Few rows are in open buckets, and they are spread over many parts.
kernel void sum_parts(ROWS, SELECTION, global const Words* format,
                      global const FixedPointScale* all_scales, global uint* sums) {
  const Tile tile = tiles[get_group_id(0)];
  const Test test = tests[tile.job];
  const Words words = *format;
  const FixedPointScale fixed_point = all_scales[tile.job];
  EACH(i, tile.n) {
    const uint row = order[tile.first + i];
    const uint route = routes[test.routes + CELL(row, test.column)];
    if (route >= WHOLE) continue;
    const uint part = part_of(VALUE(row, test.column), edges, route, test.parts);
    const Terms terms = TERMS(tile.first + i);
    ADD_ROW(add_global, sums + (ulong)part * words.all)
  }
}

// A work-group sums a band of columns over a tile, in local memory if the band
// fits. Groups that read the same rows are neighbours, so they share the cache.
kernel void sum_cells(ROWS, global const Words* format,
                      global const FixedPointScale* all_scales, global const Band* bands,
                      uint band_count, uint node_cells, local uint* near,
                      global uint* sums) {
  const Tile tile = tiles[get_group_id(0) / band_count];
  const Band band = bands[get_group_id(0) % band_count];
  const Words words = *format;
  const FixedPointScale fixed_point = all_scales[tile.job];
  const uint start = first_cell[band.first];
  const uint cells = first_cell[band.first + band.columns] - start;
  const uint near_words = band.is_local ? cells * words.all : 0;
  global uint* far = sums + ((ulong)tile.job * node_cells + start) * words.all;
  EACH(k, near_words) near[k] = 0;
  SYNC;

  // Neighbours start on different columns, so fewer of them meet in a cell.
  const uint turn = get_local_id(0) % band.columns;
  EACH(i, tile.n) {
    const uint row = order[tile.first + i];
    const Terms terms = TERMS(tile.first + i);
    for (uint k = turn; k < turn + band.columns; ++k) {
      const uint j = band.first + (k < band.columns ? k : k - band.columns);
      const uint cell = first_cell[j] - start + CELL(row, j);
      if (band.is_local) ADD_ROW(add_local, near + cell * words.all)
      else ADD_ROW(add_global, far + (ulong)cell * words.all)
    }
  }
  SYNC;

  EACH(k, near_words) {
    const Term word = {0, near[k], k};
    add_global(far, word);
  }
}
)";

// Rows are picked in two steps, and keep their order: one kernel marks and
// counts them, and another sends them to the places that the counts give.
constexpr char kPicking[] = R"(
// For each 32 rows of a tile: a bit for each, and how many came before.
kernel void mark_rows(ROWS, SELECTION, global uint* marks, global uint* counts) {
  local uint bits[TILE_WORDS];
  const Tile tile = tiles[get_group_id(0)];
  const Test test = tests[tile.job];
  const uint used = (tile.n + 31) / 32;
  EACH(k, used) bits[k] = 0;
  SYNC;

  EACH(i, tile.n) {
    const uint row = order[tile.first + i];
    bool marked;
    if (test.routes != NONE) {
      const uint route = routes[test.routes + CELL(row, test.column)];
      marked = route >= WHOLE
          ? route == WHOLE
          : kept[part_of(VALUE(row, test.column), edges, route, test.parts)];
    } else {
      const double value = VALUE(row, test.column);
      marked = isnan(value) ? test.missing_left : value <= test.threshold;
    }
    if (marked) atomic_or(&bits[i / 32], 1u << i % 32);
  }
  SYNC;

  global uint* own = marks + (ulong)get_group_id(0) * 2 * TILE_WORDS;
  EACH(k, used) {
    uint before = 0;
    for (uint m = 0; m < k; ++m) before += popcount(bits[m]);
    own[2 * k] = bits[k];
    own[2 * k + 1] = before;
    if (k + 1 == used) counts[get_group_id(0)] = before + popcount(bits[k]);
  }
}

// Whether row i of this group's tile is marked, and how many before it are.
bool is_marked(global const uint* marks, uint i, uint* before) {
  global const uint* own =
      marks + 2 * ((ulong)get_group_id(0) * TILE_WORDS + i / 32);
  *before = own[1] + popcount(own[0] & ((1u << i % 32) - 1));
  return own[0] >> i % 32 & 1;
}

// Writes the values of the `total` marked rows, then their responses, and then
// their weights.
kernel void collect_rows(ROWS, PICKED, uint total, global double* found) {
  const Tile tile = tiles[get_group_id(0)];
  const uint j = tests[tile.job].column;
  EACH(i, tile.n) {
    uint before;
    if (!is_marked(marks, i, &before)) continue;
    const ulong to = places[get_group_id(0)].marked + before;
    found[to] = VALUE(order[tile.first + i], j);
    found[to + total] = y[tile.first + i];
    if (weighted) found[to + 2ul * total] = w[tile.first + i];
  }
}

// Places from `outside` on are for rows that leave, and hold only their numbers.
kernel void move_rows(ROWS, PICKED, uint outside) {
  const Tile tile = tiles[get_group_id(0)];
  const Places own = places[get_group_id(0)];
  EACH(i, tile.n) {
    uint before;
    const bool marked = is_marked(marks, i, &before);
    const uint to = marked ? own.marked + before : own.unmarked + i - before;
    order[to] = order[tile.first + i];
    if (to >= outside) continue;
    y[to] = y[tile.first + i];
    if (weighted) w[to] = w[tile.first + i];
  }
}
)";

std::string define(const std::string& name, Index value) {
  return "#define " + name + " " + std::to_string(value) + "u\n";
}

}  // namespace

std::string kernel_source() {
  return define("BUCKETS", kBuckets) + define("MOST_ITEMS", kMostItems) +
         define("TILE_ROWS", kTileRows) + define("TILE_WORDS", kTileWords) +
         define("NONE", kNone) + define("WHOLE", kWhole) + kCommon +
         kPreparing + kTotalling + kSumming + kPicking;
}

}  // namespace cartreg::gpu
