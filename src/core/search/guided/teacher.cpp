// Each tree is grown without one fold of the rows, and predicts that fold. The
// ensembles are then blended by how well they did on rows they had not seen.
#include "core/search/guided/teacher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/search/guided/random.h"
#include "core/search/guided/random_tree.h"

namespace cartreg {
namespace {

constexpr Index kBlock = 512;  // rows that pass through all trees together
constexpr Index kMostSynthetic = 6000;
constexpr Index kSyntheticPerRow = 40;
// A real row's label keeps this share of its gap from the teacher's.
constexpr double kOwnShare = 0.5;

struct Fold {
  Positions train;
  Positions test;
};

std::vector<Fold> make_folds(Index rows, Index count, std::uint64_t stream) {
  std::vector<Index> order = sequence(rows);
  Random(stream).draw(order, rows);
  std::vector<Fold> folds(std::min(count, rows));
  for (Index i = 0; i < rows; ++i) {
    for (Index k = 0; k < folds.size(); ++k)
      (order[i] % folds.size() == k ? folds[k].test : folds[k].train)
          .push_back(i);
  }
  return folds;
}

struct Ensemble {
  // Adds `weight` times its predictions for some rows.
  void predict(const DistillationData& data, const Positions& positions,
               double weight, double* sums) const {
    for (const RandomTree& tree : trees)
      tree.predict(data, positions, weight * share, sums);
  }

  std::vector<RandomTree> trees;
  double share = 1;              // of each tree in a prediction
  std::vector<double> held_out;  // by real row
};

Ensemble bag(const DistillationData& data, const TreeParameters& parameters,
             Index rounds, std::uint64_t stream, const Workers& workers) {
  Ensemble bagged;
  bagged.held_out.resize(data.real);
  for (Index round = 0; round < rounds; ++round) {
    const std::vector<Fold> folds = make_folds(data.real, 4, stream + round);
    const std::size_t start = bagged.trees.size();
    bagged.trees.resize(start + folds.size());
    workers.for_each(folds.size(), [&](std::size_t k) {
      Random random(stream + rounds + start + k);
      std::vector<double> residuals = data.y;
      RandomTree& tree = bagged.trees[start + k];
      tree = RandomTree(data, folds[k].train, parameters, residuals, random,
                        workers.monitor());
      tree.predict(data, folds[k].test, 1.0 / rounds, bagged.held_out.data());
    });
  }
  bagged.share = 1.0 / static_cast<double>(bagged.trees.size());
  return bagged;
}

double error_of(const DistillationData& data,
                const std::vector<double>& predictions) {
  double sum = 0;
  for (Index i = 0; i < data.real; ++i)
    sum += data.w[i] * std::pow(data.y[i] - predictions[i], 2);
  return sum / data.real;
}

// Each fold adds trees for what its earlier ones left, while that helps the
// rows held out. Its first are `opening`.
Ensemble boost(const DistillationData& data, const TreeParameters& opening,
               const TreeParameters& parameters, std::uint64_t stream,
               const Workers& workers) {
  constexpr Index kBatch = 20;
  constexpr Index kMostBatches = 20;
  constexpr Index kOpeners = 5;
  const std::vector<Fold> folds = make_folds(data.real, 5, stream);
  std::vector<std::vector<double>> residuals(folds.size(), data.y);
  std::vector<double> held_out(data.real);
  Ensemble boosted{{}, 1.0 / static_cast<double>(folds.size()), held_out};
  double least = kInfinity;
  std::size_t kept = 0;
  for (Index batch = 0, idle = 0; batch < kMostBatches && idle < 2; ++batch) {
    const std::size_t start = boosted.trees.size();
    boosted.trees.resize(start + kBatch * folds.size());
    workers.for_each(folds.size(), [&](std::size_t k) {
      Random random(stream + 1 + start + k);
      for (Index t = 0; t < kBatch; ++t) {
        RandomTree& tree = boosted.trees[start + k * kBatch + t];
        tree = RandomTree(data, folds[k].train,
                          batch == 0 && t < kOpeners ? opening : parameters,
                          residuals[k], random, workers.monitor());
        tree.predict(data, folds[k].test, 1, held_out.data());
      }
    });
    const double error = error_of(data, held_out);
    ++idle;
    if (error >= least * 0.999) continue;
    idle = 0;
    least = error;
    kept = boosted.trees.size();
    boosted.held_out = held_out;
  }
  boosted.trees.resize(kept);
  return boosted;
}

// Weights that sum to 1, and stay near each other unless the rows insist. They
// then fall together if the blend overstates what it knows.
std::vector<double> blend(const DistillationData& data,
                          const std::vector<Ensemble>& ensembles,
                          std::vector<double>& blended) {
  const std::size_t count = ensembles.size();
  std::vector<double> weights(count, 1.0 / static_cast<double>(count));
  blended.assign(data.real, 0);
  for (const Ensemble& one : ensembles) {
    for (Index i = 0; i < data.real; ++i)
      blended[i] += weights[0] * one.held_out[i];
  }
  for (Index pass = 0; pass < 20; ++pass) {
    const double prior = 10 * error_of(data, blended);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const auto gap = [&](Index i) {
          return ensembles[a].held_out[i] - ensembles[b].held_out[i];
        };
        double pull = prior * (weights[b] - weights[a]);
        double curve = 2 * prior;
        for (Index i = 0; i < data.real; ++i) {
          pull += data.w[i] * gap(i) * (data.y[i] - blended[i]);
          curve += data.w[i] * gap(i) * gap(i);
        }
        if (!(curve > 0)) continue;
        const double moved = std::clamp(pull / curve, -weights[a], weights[b]);
        weights[a] += moved;
        weights[b] -= moved;
        for (Index i = 0; i < data.real; ++i) blended[i] += moved * gap(i);
      }
    }
  }
  double agreement = 0;
  double squares = 0;
  for (Index i = 0; i < data.real; ++i) {
    agreement += data.w[i] * blended[i] * data.y[i];
    squares += data.w[i] * blended[i] * blended[i];
  }
  const double trust =
      squares > 0 ? std::clamp(agreement / squares, 0.0, 1.0) : 0;
  for (double& weight : weights) weight *= trust;
  for (double& value : blended) value *= trust;
  return weights;
}

// A forest, which comes first; bagged trees of equations; boosted trees; and
// bagged equations.
std::vector<Ensemble> fit_ensembles(const DistillationData& data,
                                    const Workers& workers) {
  const Index smallest = data.real / 2000;
  TreeParameters deep;
  deep.columns = 0.6;
  deep.min_split = std::max<Index>(4, smallest);
  TreeParameters linear;
  linear.equations = true;
  linear.max_depth = 0;
  TreeParameters sloped = linear;
  sloped.max_depth = 12;
  sloped.columns = 0.6;
  sloped.min_split = std::max<Index>(16, 8 * smallest);
  sloped.prior = 15;
  TreeParameters opening = linear;
  opening.rate = 0.2;
  TreeParameters small;
  small.max_depth = 5;
  small.columns = 0.5;
  small.min_split = 8;
  small.rate = 0.08;
  small.prior = 3;

  constexpr std::uint64_t kStream = std::uint64_t{1} << 32;
  std::vector<Ensemble> ensembles;
  ensembles.push_back(bag(data, deep, 20, kStream, workers));
  ensembles.push_back(bag(data, sloped, 15, 2 * kStream, workers));
  ensembles.push_back(boost(data, opening, small, 3 * kStream, workers));
  ensembles.push_back(bag(data, linear, 5, 4 * kStream, workers));
  return ensembles;
}

}  // namespace

TeacherSummary label_by_teacher(DistillationData& data, const Workers& all) {
  if (data.real < 2) return {1, std::vector<double>(data.width())};
  const Workers workers = all.for_values(std::size_t{data.real} * 256);
  const std::vector<Ensemble> ensembles = fit_ensembles(data, workers);
  std::vector<double> blended;
  const std::vector<double> weights = blend(data, ensembles, blended);
  TeacherSummary teacher{error_of(data, blended),
                         std::vector<double>(data.width())};
  for (const RandomTree& tree : ensembles[0].trees)
    tree.credit(teacher.relevance);

  data.add_synthetic_rows(
      std::min(data.real, kMostSynthetic / kSyntheticPerRow) * kSyntheticPerRow,
      teacher.relevance, workers);
  std::vector<double> labels(data.size());
  workers.for_each((data.size() + kBlock - 1) / kBlock, [&](std::size_t b) {
    workers.monitor().check();
    Positions positions =
        sequence(std::min<std::size_t>(kBlock, data.size() - b * kBlock));
    for (Index& position : positions) position += b * kBlock;
    for (std::size_t k = 0; k < ensembles.size(); ++k) {
      if (weights[k] > 0)
        ensembles[k].predict(data, positions, weights[k], labels.data());
    }
  });
  for (Index i = 0; i < data.real; ++i)
    labels[i] += kOwnShare * (data.y[i] - labels[i]);
  data.y = std::move(labels);
  return teacher;
}

}  // namespace cartreg
