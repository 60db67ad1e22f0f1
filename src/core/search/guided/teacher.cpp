// Two kinds of booster are each trained without one fold of the rows, for as
// long as that helps the folds left out, and are blended by how well they did
// there. One opens with a linear model, and the other has deeper trees.
//
// The trees are oblivious: all the nodes of a level share one cut. Each cut is
// the best of a few random ones, so that their sum is smooth.
#include "core/search/guided/teacher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/search/guided/random.h"

namespace cartreg {
namespace {

constexpr Index kMostSynthetic = 6000;
constexpr Index kSyntheticPerRow = 40;
// A real row's target keeps up to this share of its gap from the teacher's, and
// half of that if the teacher gains `kHalfEvidence` times the noise.
constexpr double kOwnShare = 0.5;
constexpr double kHalfEvidence = 400;
constexpr double kLeastRealWeight = 0.2;  // as a share of all the weight
// The teacher must gain this many times the noise to be believed.
constexpr double kLeastEvidence = 4;
// With less noise than this share of their variance, the real responses are
// better than any teacher, and the student learns from them alone.
constexpr double kNoNoise = 1e-3;

constexpr Index kShallow = 4;
constexpr Index kDeep = 6;
// Small tables can afford half this rate, and gain from fewer random cuts.
constexpr double kTreeRate = 0.1;
constexpr Index kSmallTable = 1500;
constexpr double kLinearRate = 0.15;
constexpr double kPrior = 1;       // rows with no gradient in each leaf
constexpr double kRowShare = 0.5;  // of the rows that a tree sees
constexpr Index kMostSeen = 10000;
constexpr Index kMostColumns = 16;  // that a level tries
constexpr Index kGroups = 8;        // into which random cuts part a column
constexpr Index kBatch = 20;        // trees between looks at the folds left out
constexpr Index kMostBatches = 30;

using Leaves = std::vector<std::uint8_t>;

struct ObliviousTree {
  // Adds its values to the scores of the rows from `first`.
  void predict(const DistillationData& data, Index first,
               std::vector<double>& scores) const {
    const Index count =
        static_cast<Index>(scores.size() / data.scores()) - first;
    Leaves leaves(count);
    for (const auto& [column, right] : cuts) {
      const std::uint8_t* bins = data.columns[column].bins.data() + first;
      std::uint8_t* leaf = leaves.data();
      const BinSet set = right;
      for (Index i = 0; i < count; ++i)
        leaf[i] = 2 * leaf[i] + ((set >> bins[i]) & 1);
    }
    const Index width = data.scores();
    for (Index k = 0; k < width; ++k) {
      double* score = scores.data() + data.at(first) + k;
      for (Index i = 0; i < count; ++i, score += width)
        *score += values[leaves[i] * width + k];
    }
  }

  std::vector<std::pair<Index, BinSet>> cuts;
  std::vector<double> values;  // by leaf and score
};

// A column's part of the linear model, for one score.
struct Effect {
  double of(const BinnedColumn& column, Index i) const {
    return steps[column.bins[i]] + slope * column.scaled(column.x[i]);
  }

  double slope = 0;
  std::array<double, kBins> steps{};
};

class Booster {
 public:
  // What it has learned. Its scores are of the real rows until `finish()`.
  struct State {
    std::vector<double> scores;
    std::vector<double> relevance;
    std::vector<Effect> effects;  // by column and score
    std::size_t trees = 0;
  };

  Booster(const DistillationData& data, Index fold, Index depth, double noise)
      : data_(data),
        random_((std::uint64_t{depth} << 32) + fold),
        depth_(depth),
        groups_(data.real < kSmallTable ? kGroups / 2 : kGroups),
        rate_(data.real < kSmallTable ? kTreeRate / 2 : kTreeRate),
        prior_(kPrior * noise),
        columns_(sequence(data.width())) {
    for (Index i = 0; i < data.real; ++i) {
      (data.fold[i] == fold ? held_out_ : train_).push_back(i);
      state.scores.insert(state.scores.end(), data.start.begin(),
                          data.start.end());
    }
    state.relevance.resize(data.width());
  }

  double held_out_loss() const {
    double sum = 0;
    for (const Index i : held_out_) {
      sum +=
          data_.test_w[i] * data_.likelihood.loss(&state.scores[data_.at(i)],
                                                  &data_.targets[data_.at(i)]);
    }
    return sum;
  }

  // Moves each column's slope, or its levels' steps, a little way.
  void add_linear_pass() {
    draw_rows(1);
    state.effects.resize(data_.at(data_.width()));
    random_.draw(columns_, columns_.size());
    for (const Index j : columns_) {
      for (Index k = 0; k < data_.scores(); ++k) move_effect(j, k);
    }
  }

  void add_tree() {
    draw_rows(kRowShare);
    const Index width = data_.scores();
    Leaves leaves(seen_.size());
    ObliviousTree tree;
    for (Index level = 0; level < depth_; ++level) {
      const auto [column, right] = best_cut(leaves, Index{1} << level);
      if (right == 0) break;
      tree.cuts.emplace_back(column, right);
      const std::uint8_t* bins = data_.columns[column].bins.data();
      for (std::size_t i = 0; i < seen_.size(); ++i)
        leaves[i] = 2 * leaves[i] + ((right >> bins[seen_[i]]) & 1);
    }
    std::vector<Pair> sums(width << tree.cuts.size());
    for (Index k = 0; k < width; ++k) {
      for (std::size_t i = 0; i < seen_.size(); ++i)
        sums[leaves[i] * width + k] += derivatives(k)[i];
    }
    for (const Pair sum : sums)
      tree.values.push_back(rate_ * sum[0] / (sum[1] + prior_));
    tree.predict(data_, 0, state.scores);
    trees_.resize(state.trees++);
    trees_.push_back(std::move(tree));
  }

  // Scores the synthetic rows too.
  void finish(Monitor& monitor) {
    for (Index i = data_.real; i < data_.size(); ++i) {
      state.scores.insert(state.scores.end(), data_.start.begin(),
                          data_.start.end());
    }
    for (Index e = 0; e < state.effects.size(); ++e)
      add_effect(state.effects[e], e / data_.scores(), e % data_.scores(),
                 data_.real);
    for (std::size_t t = 0; t < state.trees; ++t) {
      monitor.check();
      trees_[t].predict(data_, data_.real, state.scores);
    }
  }

  State state;

 private:
  Pair* derivatives(Index k) { return &derivatives_[k * seen_.size()]; }

  // Takes each training row with this chance, or with less if there are many.
  void draw_rows(double share) {
    const auto count = static_cast<double>(train_.size());
    const double chance = std::min(share, kMostSeen / count);
    seen_.resize(train_.size() + 1);
    std::size_t taken = 0;
    for (const Index i : train_) {
      seen_[taken] = i;
      taken += random_.uniform() < chance ? 1 : 0;
    }
    seen_.resize(std::max<std::size_t>(taken, 1));
    derivatives_.resize(seen_.size() * data_.scores());
    std::array<Pair, kMostClasses> own;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      const std::size_t at = data_.at(seen_[i]);
      data_.likelihood.derivatives(&state.scores[at], &data_.targets[at],
                                   data_.w[seen_[i]], own.data());
      for (Index k = 0; k < data_.scores(); ++k) derivatives(k)[i] = own[k];
    }
  }

  std::array<Pair, kBins> sums_by_bin(const BinnedColumn& column, Index k) {
    std::array<Pair, kBins> sums{};
    const Pair* own = derivatives(k);
    for (std::size_t i = 0; i < seen_.size(); ++i)
      sums[column.bins[seen_[i]]] += own[i];
    return sums;
  }

  void add_effect(const Effect& effect, Index j, Index k, Index first) {
    for (Index i = first; i < data_.size(); ++i)
      state.scores[data_.at(i) + k] += effect.of(data_.columns[j], i);
  }

  void move_effect(Index j, Index k) {
    const BinnedColumn& column = data_.columns[j];
    Pair* own = derivatives(k);
    Effect move;
    if (column.is_category()) {
      const auto sums = sums_by_bin(column, k);
      for (Index bin = 0; bin < kBins; ++bin)
        move.steps[bin] =
            kLinearRate * sums[bin][0] / (sums[bin][1] + 10 * prior_);
    } else {
      Pair all{};
      Pair products{};
      double squares = 0;
      for (std::size_t i = 0; i < seen_.size(); ++i) {
        const double z = column.scaled(column.x[seen_[i]]);
        all += own[i];
        products += z * own[i];
        squares += z * z * own[i][1];
      }
      const double mean = products[1] / all[1];
      move.slope = kLinearRate * (products[0] - mean * all[0]) /
                   (squares - mean * products[1] + prior_ / 25);
      move.steps.fill(kLinearRate * all[0] / (all[1] + prior_) -
                      mean * move.slope);
    }
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      const double step = move.of(column, seen_[i]);
      state.relevance[j] += step * step * own[i][1] / kLinearRate;
      own[i][0] -= step * own[i][1];
    }
    add_effect(move, j, k, 0);
    Effect& effect = state.effects[data_.at(j) + k];
    effect.slope += move.slope;
    for (Index bin = 0; bin < kBins; ++bin)
      effect.steps[bin] += move.steps[bin];
  }

  // Parts a column's bins at random. Numbers keep their order, and levels are
  // half the time in that of their gradients.
  std::array<std::uint8_t, kBins> draw_groups(const BinnedColumn& column) {
    std::array<std::uint8_t, kBins> groups{};
    const Index size = std::max<Index>(column.size, 2);
    for (Index g = 1; g < groups_; ++g) groups[1 + random_.below(size - 1)] = 1;
    for (Index bin = 1; bin < size; ++bin) groups[bin] += groups[bin - 1];
    groups[kMissingBin] = random_.below(groups_);
    if (!column.is_category() || size == 2) return groups;
    std::vector<Index> order = sequence(size);
    random_.draw(order, size);
    if (size > 4 && random_.below(2) == 0) {
      std::vector<double> keys;
      for (const Pair sum : sums_by_bin(column, random_.below(data_.scores())))
        keys.push_back(sum[0] / (sum[1] + 5 * prior_));
      order = rank_bins(order, keys);
    }
    const auto by_rank = groups;
    for (Index rank = 0; rank < size; ++rank)
      groups[order[rank]] = by_rank[rank];
    return groups;
  }

  // A column, and its bins that go right: none, if no cut gains.
  std::pair<Index, BinSet> best_cut(const Leaves& leaves, Index nodes) {
    const Index width = data_.width();
    const Index tried =
        std::min(std::max(width / 2, std::min<Index>(width, 4)), kMostColumns);
    random_.draw(columns_, tried);
    std::pair<Index, BinSet> best{0, 0};
    double most = 1e-12;
    for (Index c = 0; c < tried; ++c) {
      const BinnedColumn& column = data_.columns[columns_[c]];
      const auto groups = draw_groups(column);
      std::array<double, kBins> gains{};
      for (Index k = 0; k < data_.scores(); ++k) {
        cells_.assign(std::size_t{nodes} * groups_, Pair{});
        const Pair* own = derivatives(k);
        const std::uint8_t* bins = column.bins.data();
        Pair* cell = cells_.data();
        for (std::size_t i = 0, n = seen_.size(); i < n; ++i)
          cell[leaves[i] * groups_ + groups[bins[seen_[i]]]] += own[i];
        for (Index node = 0; node < nodes; ++node, cell += groups_) {
          for (Index g = 1; g < groups_; ++g) cell[g] += cell[g - 1];
          const Pair all = cell[groups_ - 1];
          const double whole = step_gain(all, prior_);
          for (Index g = 0; g + 1 < groups_; ++g) {
            gains[g] += step_gain(cell[g], prior_) +
                        step_gain(all - cell[g], prior_) - whole;
          }
        }
      }
      for (Index g = 0; g + 1 < groups_; ++g) {
        if (!clearly_above(gains[g], most)) continue;
        most = gains[g];
        best = {columns_[c], 0};
        for (Index bin = 0; bin < kBins; ++bin)
          best.second |= groups[bin] > g ? only(bin) : 0;
      }
    }
    if (best.second != 0) state.relevance[best.first] += rate_ * most;
    return best;
  }

  const DistillationData& data_;
  Random random_;
  Index depth_;
  Index groups_;
  double rate_;
  double prior_;
  std::vector<Index> columns_;
  Positions train_;
  Positions held_out_;
  Positions seen_;                 // by the present tree
  std::vector<Pair> derivatives_;  // by score and row seen
  std::vector<Pair> cells_;
  std::vector<ObliviousTree> trees_;
};

// Takes batches of steps until two in a row fail to help the rows held out,
// and returns to the best.
void boost(std::vector<Booster>& boosters, void (Booster::*step)(), Index steps,
           const Workers& workers) {
  std::vector<Booster::State> best;
  std::vector<double> losses(boosters.size());
  double first = 0;
  double least = kInfinity;
  for (Index batch = 0, idle = 0; batch <= kMostBatches && idle < 2; ++batch) {
    workers.for_each(boosters.size(), [&](std::size_t k) {
      for (Index t = 0; batch > 0 && t < steps; ++t) {
        workers.monitor().check();
        (boosters[k].*step)();
      }
      losses[k] = boosters[k].held_out_loss();
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (batch == 0) first = loss;
    const double enough = 1e-3 * std::min(first - loss, std::abs(loss));
    idle = least - loss > enough ? 0 : idle + 1;
    if (!clearly_above(least, loss)) continue;
    least = loss;
    best.clear();
    for (const Booster& booster : boosters) best.push_back(booster.state);
  }
  for (std::size_t k = 0; k < best.size(); ++k)
    boosters[k].state = std::move(best[k]);
}

// The loss of the real rows, and their noise.
struct HeldOut {
  template <class Score>
  HeldOut(const DistillationData& data, Score&& score) {
    std::vector<double> scores(data.scores());
    std::vector<Pair> derivatives(data.scores());
    Pair sums{};
    for (Index i = 0; i < data.real; ++i) {
      for (Index k = 0; k < data.scores(); ++k) scores[k] = score(i, k);
      const double* target = &data.targets[data.at(i)];
      loss += data.test_w[i] * data.likelihood.loss(scores.data(), target);
      data.likelihood.derivatives(scores.data(), target, data.test_w[i],
                                  derivatives.data());
      for (const Pair own : derivatives) sums += Pair{own[0] * own[0], own[1]};
    }
    noise = std::max(sums[0] / sums[1], 1e-9);
  }

  double loss = 0;
  double noise;
};

// Gives each row the mean of the folds' scores, and real rows enough weight.
void relabel(DistillationData& data, const TeacherSummary& teacher) {
  const auto folds = static_cast<double>(teacher.fold_scores.size());
  Pair totals{};
  for (Index i = 0; i < data.size(); ++i) {
    std::array<double, kMostClasses> scores{};
    for (const std::vector<double>& fold : teacher.fold_scores) {
      for (Index k = 0; k < data.scores(); ++k)
        scores[k] += fold[data.at(i) + k] / folds;
    }
    data.likelihood.means(scores.data(), &data.targets[data.at(i)]);
    totals[i < data.real ? 0 : 1] += data.w[i];
  }
  for (std::size_t at = 0; at < teacher.responses.size(); ++at)
    data.targets[at] +=
        teacher.own_share * (teacher.responses[at] - data.targets[at]);
  const double share =
      teacher.own_share == 1
          ? 1 - 1e-9
          : std::max(totals[0] / both(totals), kLeastRealWeight);
  data.real_share = share;
  for (Index i = 0; i < data.size(); ++i)
    data.w[i] *= i < data.real ? share : (1 - share) * totals[0] / totals[1];
}

}  // namespace

TeacherSummary label_by_teacher(DistillationData& data, const Workers& all) {
  const HeldOut constant(data, [&](Index, Index k) { return data.start[k]; });
  TeacherSummary teacher{constant.noise, std::vector<double>(data.width())};
  if (data.real < 3) return teacher;
  const Workers workers = all.for_values(std::size_t{data.real} * 256);
  std::array<std::vector<Booster>, 2> kinds;
  for (Index fold = 0; fold < data.folds; ++fold) {
    kinds[0].emplace_back(data, fold, kShallow, constant.noise);
    kinds[1].emplace_back(data, fold, kDeep, constant.noise);
  }
  boost(kinds[0], &Booster::add_linear_pass, 3, workers);
  for (auto& kind : kinds) boost(kind, &Booster::add_tree, kBatch, workers);

  // The shares stay near a half unless the rows insist.
  const auto mixed = [&](Index fold, std::size_t at, double share) {
    return (1 - share) * kinds[0][fold].state.scores[at] +
           share * kinds[1][fold].state.scores[at];
  };
  double share = 0.5;
  double least = kInfinity;
  for (const double tried : {0.5, 0.25, 0.75, 0.0, 1.0}) {
    const HeldOut blend(data, [&](Index i, Index k) {
      return mixed(data.fold[i], data.at(i) + k, tried);
    });
    const double cost =
        blend.loss + 10 * blend.noise * std::pow(tried - 0.5, 2);
    if (!clearly_above(least, cost)) continue;
    least = cost;
    share = tried;
    teacher.noise = blend.noise;
  }
  const double evidence = (constant.loss - least) / teacher.noise;
  if (evidence < kLeastEvidence) return teacher;
  teacher.evidence = evidence;
  const bool exact = data.likelihood.link == Link::kIdentity &&
                     teacher.noise < kNoNoise * constant.noise;
  teacher.own_share =
      exact ? 1 : kOwnShare * evidence / (evidence + kHalfEvidence);

  for (const auto& kind : kinds) {
    for (const Booster& booster : kind) {
      for (Index j = 0; j < data.width(); ++j)
        teacher.relevance[j] += booster.state.relevance[j];
    }
  }
  teacher.responses = data.targets;
  data.add_synthetic_rows(
      std::min(data.real, kMostSynthetic / kSyntheticPerRow) * kSyntheticPerRow,
      teacher.relevance, workers);
  teacher.fold_scores.resize(data.folds);
  workers.for_each(data.folds, [&](Index fold) {
    for (auto& kind : kinds) kind[fold].finish(workers.monitor());
    for (std::size_t at = 0; at < data.targets.size(); ++at)
      teacher.fold_scores[fold].push_back(mixed(fold, at, share));
  });
  relabel(data, teacher);
  return teacher;
}

}  // namespace cartreg
