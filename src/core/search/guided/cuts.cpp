#include "core/search/guided/cuts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/tree/cut_point.h"

namespace cartreg {
namespace {

// A proposal tries the cuts between so many runs of a column's bins.
constexpr Index kRuns = 8;
constexpr Index kEnoughRows = 1500;  // to judge a proposal by

// Some rows, and the sum of a number that each has.
struct Tally {
  void add(const Tally& other) {
    weight += other.weight;
    sum += other.sum;
    real_weight += other.real_weight;
    real_rows += other.real_rows;
  }

  double weight = 0;
  double sum = 0;
  double real_weight = 0;
  Index real_rows = 0;
};

// One column of a node's rows: its bins, in the order in which they are cut.
class Profile {
 public:
  // `amounts` are by position, and already weighted.
  Profile(const Course& course, Index column, const Branch& branch,
          const std::vector<double>& amounts)
      : course_(&course), column_(column) {
    const Lesson& lesson = course.lesson;
    for (std::size_t i = 0; i < branch.places.size(); ++i) {
      const Index place = branch.places[i];
      Tally& tally = tallies_[lesson.bins_of(place)[column]];
      tally.weight += lesson.w[place];
      tally.sum += amounts[i];
      if (i >= branch.real_rows) continue;
      tally.real_weight += lesson.w[place];
      ++tally.real_rows;
    }
    for (Index bin = 0; bin < kBins; ++bin) {
      all_.add(tallies_[bin]);
      if (bin != kMissingBin && tallies_[bin].weight > 0) order_.push_back(bin);
    }
    if (!lesson.columns[column].category) return;
    std::stable_sort(order_.begin(), order_.end(), [&](Index a, Index b) {
      return tallies_[a].sum / tallies_[a].weight <
             tallies_[b].sum / tallies_[b].weight;
    });
  }

  Index column() const { return column_; }
  Index size() const { return static_cast<Index>(order_.size()); }
  Index bin(Index k) const { return order_[k]; }
  const Tally& operator[](Index k) const { return tallies_[order_[k]]; }
  const Tally& missing() const { return tallies_[kMissingBin]; }
  const Tally& all() const { return all_; }

  // Calls visit(count, missing_left, left) for each legal way to send the first
  // `count` bins left.
  template <class Visit>
  void each_cut(Visit&& visit) const {
    for (int way = 0; way < (missing().weight > 0 ? 2 : 1); ++way) {
      Tally left = way == 1 ? missing() : Tally{};
      for (Index k = 0; k < size(); ++k) {
        left.add((*this)[k]);
        if (course_->allows_child(left.real_rows, left.real_weight) &&
            course_->allows_child(all_.real_rows - left.real_rows,
                                  all_.real_weight - left.real_weight))
          visit(k + 1, way == 1, left);
      }
    }
  }

  Split split(Index count, bool missing_left) const {
    const Binned& column = course_->lesson.columns[column_];
    Split split;
    split.column = column_;
    split.missing_left = missing_left;
    if (count == size()) {
      split.threshold = kInfinity;
    } else if (!column.category) {
      split.threshold = column.edges[(bin(count - 1) + bin(count) - 1) / 2];
    } else {
      BinSet left = 0;
      for (Index k = 0; k < count; ++k) left |= only(bin(k));
      split.levels = column.codes_in(left);
      split.levels_left = true;
    }
    return split;
  }

 private:
  const Course* course_;
  Index column_;
  std::array<Tally, kBins> tallies_{};
  Tally all_;
  std::vector<Index> order_;
};

// A profile's bins in a few runs of like weight, and the products in each.
struct Runs {
  Runs(const Profile& profile, Index length) {
    double rest = profile.all().weight - profile.missing().weight;
    double weight = 0;
    for (Index k = 0; k < profile.size(); ++k) {
      of_bin[profile.bin(k)] = static_cast<Index>(ends.size());
      weight += profile[k].weight;
      const auto left = static_cast<Index>(kRuns - ends.size());
      if (k + 1 < profile.size() &&
          (left == 1 || (profile.size() - k > left && weight * left < rest)))
        continue;
      ends.push_back(k + 1);
      rest -= std::exchange(weight, 0);
    }
    of_bin[kMissingBin] = static_cast<Index>(ends.size());
    products.assign(ends.size() + 1, Products(length));
  }

  std::array<Index, kBins> of_bin{};
  std::vector<Index> ends;         // counts of bins
  std::vector<Products> products;  // the missing rows' are last
};

double squared_error(const Draft& draft, Index node, Index place) {
  const Course& course = draft.course();
  while (!draft[node].is_leaf()) {
    const Branch& branch = draft[node];
    node = course.goes_left(branch.split, place) ? branch.left : branch.right;
  }
  const double error =
      course.lesson.y[place] - draft[node].predict(course.rows[place]);
  return error * error;
}

// The best cut of a number between any two values of the real rows.
Split finest_cut(const Course& course, const Branch& branch,
                 const std::vector<double>& costs) {
  Split split = branch.split;
  const Binned& column = course.lesson.columns[split.column];
  std::vector<std::pair<double, Index>> sorted;
  for (Index i = 0; i < costs.size(); ++i) {
    const double x = column.values[branch.places[i]];
    if (!std::isnan(x)) sorted.emplace_back(x, i);
  }
  std::sort(sorted.begin(), sorted.end());
  const std::vector<double>& known = column.distinct;
  std::size_t best = 0;
  double least = kInfinity;
  double sum = 0;
  for (std::size_t k = 0, i = 0; k + 1 < known.size() && i < sorted.size();
       ++k) {
    const double middle = known[k] / 2 + known[k + 1] / 2;
    for (; i < sorted.size() && sorted[i].first <= middle; ++i)
      sum += costs[sorted[i].second];
    if (i == 0 || sum >= least) continue;
    least = sum;
    best = k + 1;
  }
  if (best > 0)
    split.threshold = cut_point(known[best - 1], known[best], column.scale,
                                course.settings.digits);
  return split;
}

}  // namespace

Proposal best_proposal(const Draft& draft, Index node,
                       const std::vector<Index>& columns, Monitor& monitor) {
  const Course& course = draft.course();
  const Lesson& lesson = course.lesson;
  const Branch& branch = draft[node];
  if (!course.settings.may_split(branch.real_rows, branch.depth) ||
      branch.ladder.cost(draft.charge()) <= course.leaf_charge)
    return {};
  std::vector<double> residuals;
  residuals.reserve(branch.places.size());
  for (const Index place : branch.places)
    residuals.push_back(lesson.w[place] *
                        (lesson.y[place] - branch.predict(course.rows[place])));
  const Index length = course.rows.length();
  std::vector<Profile> profiles;
  std::vector<Runs> runs;
  for (const Index column : columns) {
    monitor.check();
    runs.emplace_back(profiles.emplace_back(course, column, branch, residuals),
                      length);
  }

  // A large node is judged by some of its rows.
  const std::size_t stride =
      1 + branch.places.size() / std::max(kEnoughRows, lesson.real / 2);
  Products one(length);
  Products all(length);
  for (std::size_t i = 0; i < branch.places.size(); i += stride) {
    if (i / stride % 4096 == 0) monitor.check();
    const Index place = branch.places[i];
    one.set(course.rows[place], lesson.w[place] * static_cast<double>(stride));
    all.add(one);
    const std::uint8_t* bins = lesson.bins_of(place);
    for (std::size_t k = 0; k < columns.size(); ++k)
      runs[k].products[runs[k].of_bin[bins[columns[k]]]].add(one);
  }

  const auto cost = [&](const Products& products) {
    return Ladder(products, draft.charge(), kMostInputs).cost(draft.charge());
  };
  const double unsplit = cost(all);
  Proposal best;
  Products right(length);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::vector<Products>& sums = runs[k].products;
    const std::vector<Index>& ends = runs[k].ends;
    for (std::size_t r = 1; r < ends.size(); ++r) sums[r].add(sums[r - 1]);
    profiles[k].each_cut([&](Index count, bool missing_left, const Tally&) {
      const auto end = std::find(ends.begin(), ends.end(), count);
      if (end == ends.end()) return;
      one = sums[end - ends.begin()];
      if (missing_left) one.add(sums.back());
      right.set_difference(all, one);
      const double gain = unsplit - cost(one) - cost(right);
      if (gain > best.gain)
        best = {profiles[k].split(count, missing_left), gain};
    });
  }
  return best;
}

bool improve_split(Draft& draft, Index node, bool finely) {
  const Course& course = draft.course();
  const Branch& branch = draft[node];
  if (finely && !std::isfinite(branch.split.threshold)) return false;
  // What each row loses by going left.
  std::vector<double> costs;
  costs.reserve(branch.places.size());
  for (const Index place : branch.places) {
    costs.push_back(course.lesson.w[place] *
                    (squared_error(draft, branch.left, place) -
                     squared_error(draft, branch.right, place)));
  }
  const auto cost_of = [&](const Split& split) {
    double sum = 0;
    for (std::size_t i = 0; i < costs.size(); ++i)
      sum += course.goes_left(split, branch.places[i]) ? costs[i] : 0;
    return sum;
  };
  double least = cost_of(branch.split) - course.term_charge / 16;
  if (finely) {
    const Split split = finest_cut(course, branch, costs);
    return cost_of(split) < least && draft.move(node, split);
  }
  std::optional<Split> best;
  for (const Index column : course.columns) {
    const Profile profile(course, column, branch, costs);
    profile.each_cut([&](Index count, bool missing_left, const Tally& left) {
      if (left.sum >= least) return;
      least = left.sum;
      best = profile.split(count, missing_left);
    });
  }
  return best && draft.move(node, *best);
}

Split tidy_split(const Course& course, const Split& split,
                 const Places& places) {
  const Lesson& lesson = course.lesson;
  std::array<double, 2> weights{};  // right, and then left
  std::array<std::vector<int>, 2> codes;
  bool missing = false;
  for (const Index place : places) {
    const double x = lesson.columns[split.column].values[place];
    const int side = split.goes_left(x) ? 1 : 0;
    if (place < lesson.real) weights[side] += lesson.w[place];
    if (std::isnan(x)) {
      missing = true;
    } else if (!split.levels.empty()) {
      codes[side].push_back(static_cast<int>(x));
    }
  }
  Split tidy = split;
  const bool left_is_larger = heavier(weights[1], weights[0]);
  if (!missing) tidy.missing_left = left_is_larger;
  if (split.levels.empty()) return tidy;
  // The smaller child's levels are listed, unless it has only missing values.
  tidy.levels_left = left_is_larger ? codes[0].empty() : !codes[1].empty();
  tidy.levels = std::move(codes[tidy.levels_left ? 1 : 0]);
  std::sort(tidy.levels.begin(), tidy.levels.end());
  tidy.levels.erase(std::unique(tidy.levels.begin(), tidy.levels.end()),
                    tidy.levels.end());
  return tidy;
}

}  // namespace cartreg
