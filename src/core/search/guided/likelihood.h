// A loss as a function of a row's scores, which pass through its link.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/tree/equation.h"
#include "core/util/pair.h"

namespace cartreg {

// A row has a score and a target for each class under softmax, and else one of
// each. A target is a response, or a probability.
struct Likelihood {
  Link link = Link::kIdentity;
  double power = 1;  // of the variance, under the log link
  Index scores = 1;

  void means(const double* score, double* mean) const {
    if (link == Link::kIdentity) {
      mean[0] = score[0];
    } else if (link == Link::kSoftmax) {
      const double total = log_total(score);
      for (Index k = 0; k < scores; ++k) mean[k] = std::exp(score[k] - total);
    } else {
      const double odds = std::exp(held(score[0]));
      mean[0] = link == Link::kLog ? odds : odds / (1 + odds);
    }
  }

  // The deviance, but for a part that depends only on the target.
  double loss(const double* score, const double* target) const {
    const double y = target[0];
    if (link == Link::kIdentity) return (y - score[0]) * (y - score[0]);
    if (link == Link::kSoftmax) {
      double sum = log_total(score);
      for (Index k = 0; k < scores; ++k) sum -= target[k] * score[k];
      return 2 * sum;
    }
    const double s = held(score[0]);
    if (link == Link::kLogit) return 2 * (std::log1p(std::exp(s)) - y * s);
    const auto integral = [s](double rate) {
      return rate == 0 ? s : std::expm1(rate * s) / rate;
    };
    return 2 * (integral(2 - power) - y * integral(1 - power));
  }

  // For each score, `weight` times the negative gradient and the curvature of
  // half the loss. The curvature is raised where a Newton step would overshoot.
  void derivatives(const double* score, const double* target, double weight,
                   Pair* result) const {
    if (link == Link::kIdentity) {
      result[0] = weight * Pair{target[0] - score[0], 1};
      return;
    }
    std::array<double, kMostClasses> mean;
    means(score, mean.data());
    for (Index k = 0; k < scores; ++k) {
      Pair own{target[k] - mean[k], mean[k]};
      if (link != Link::kLog) own[1] *= 1 - mean[k];
      // All the classes take their steps at once.
      if (link == Link::kSoftmax) own[1] *= 1.5;
      if (link == Link::kLog && power != 1)
        own *= std::exp((1 - power) * held(score[0]));
      own[1] = std::max({own[1], std::abs(own[0]) / kLongestStep, 1e-12});
      result[k] = weight * own;
    }
  }

 private:
  static constexpr double kLongestStep = 4;

  static double held(double score) { return std::clamp(score, -60.0, 60.0); }

  double log_total(const double* score) const {
    const double top = *std::max_element(score, score + scores);
    double sum = 0;
    for (Index k = 0; k < scores; ++k) sum += std::exp(score[k] - top);
    return top + std::log(sum);
  }
};

// What a Newton step removes from the loss of rows with these derivatives.
inline double step_gain(Pair sums, double prior) {
  return sums[0] * sums[0] / (sums[1] + prior);
}

}  // namespace cartreg
