// Each round moves the cuts, splits a few leaves, proposes terms, and keeps
// what is worth its room. Whether a table is better served by splits or by
// shared terms first is not known, so both are tried.
#include "core/search/guided/distil.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/search/guided/page_size.h"
#include "core/search/guided/selection.h"
#include "core/search/guided/split_search.h"
#include "core/search/guided/term_search.h"

namespace cartreg {
namespace {

// What a term must gain, and what shrinks it, as shares of the noise.
constexpr double kPenalty = 0.25;
constexpr double kRidge = 0.2;
// What the best of many useless terms gains by chance, as a share of the noise
// that the real responses bring to the targets.
constexpr double kChanceGain = 8;
constexpr Index kRounds = 20;
constexpr Index kMostIdle = 4;  // rounds in a row that gain nothing
constexpr Index kRoundsToFill = 9;
constexpr Index kLateStart = 3;  // rounds before the second student may split
constexpr Index kFewestColumns = 40;
// A smaller page is taken if its held-out loss is within this many standard
// errors of its difference from the best.
constexpr double kTolerance = 0.25;

constexpr Index kPageTerms = 60;
constexpr Index kPageLeaves = 16;

Budget budget_of(const Student& student, const TeacherSummary& teacher) {
  const double own = teacher.own_share * student.data.real_share;
  // A teacher that is barely believed may have found only chance.
  const double penalty = std::max(kPenalty + kChanceGain * own * own,
                                  kChanceGain / teacher.evidence);
  const Settings& settings = student.settings;
  const bool one_page = settings.max_terms <= kPageTerms &&
                        settings.max_leaves <= kPageLeaves &&
                        student.nodes().size() < std::size_t{2} * kPageLeaves &&
                        student.data.scores() == 1;
  const Index real = student.data.real;
  const double leaves = std::exp2(std::min<Index>(settings.max_depth, 20));
  return {std::min(settings.max_terms, real),
          std::min({settings.max_leaves, real, static_cast<Index>(leaves)}),
          one_page ? lines_left(student.data.likelihood.link) : kUnlimited,
          penalty * teacher.noise};
}

// Returns its loss with the penalty for its size.
double grow_student(Student& student, const TeacherSummary& teacher,
                    Index first_split) {
  const Budget budget = budget_of(student, teacher);
  const std::vector<Index> columns = largest(
      teacher.relevance, std::max(kFewestColumns, 2 * budget.terms / 3));
  const Index new_terms =
      std::max(budget.terms, kPageTerms) / kRoundsToFill + 1;
  const Index new_splits = budget.leaves / kRoundsToFill + 1;
  TriedSplits tried;
  double price = budget.penalty;
  student.update();
  double loss = student.loss();
  Index idle = 0;
  for (Index round = 0; round < kRounds; ++round) {
    if (!student.fixed_splits) move_cuts(student, budget.penalty);
    if (!student.fixed_splits && round >= first_split && round + 1 < kRounds &&
        budget.leaves > 1)
      add_splits(student, columns, new_splits, budget.penalty, tried);
    TermSelection selection(
        student, propose_terms(student, columns, budget.penalty, price),
        kRidge * teacher.noise);
    selection.add_best(new_terms, budget);
    price = selection.trim(budget);
    selection.commit();
    const double before = std::exchange(loss, student.loss());
    idle = before - loss > budget.penalty / 10 ? 0 : idle + 1;
    if (idle >= kMostIdle && round > first_split + kMostIdle) break;
  }
  return loss + budget.penalty * static_cast<double>(student.terms.size());
}

// The working responses of the teachers that each left out one fold.
std::vector<std::vector<double>> fold_responses(const Student& student,
                                                const TeacherSummary& teacher) {
  const DistillationData& data = student.data;
  std::vector<std::vector<double>> responses;
  std::vector<double> targets(data.targets.size());
  for (const std::vector<double>& scores : teacher.fold_scores) {
    for (Index i = 0; i < data.size(); ++i)
      data.likelihood.means(&scores[data.at(i)], &targets[data.at(i)]);
    responses.push_back(student.working_response(targets));
  }
  return responses;
}

// One of the ever smaller pages that removing the weakest group gives.
struct PageSize {
  TermSelection::Group removed;      // to reach it
  double lost = 0;                   // on the distillation data, in all
  std::vector<double> coefficients;  // by fold, score and term
  double held_out = 0;
};

void score_sizes(const Student& student, const TeacherSummary& teacher,
                 std::vector<PageSize>& sizes) {
  const DistillationData& data = student.data;
  const std::size_t width = student.terms.size();
  student.for_blocks(student.terms, data.real, [&](const Block& block) {
    std::array<double, kMostClasses> scores;
    for (PageSize& size : sizes) {
      for (Index i = 0; i < block.count; ++i) {
        const Index row = block.rows[i];
        const double* own = &size.coefficients[data.at(data.fold[row]) * width];
        for (Index k = 0; k < data.scores(); ++k, own += width) {
          double sum = 0;
          for (std::size_t u = 0; u < block.terms.size(); ++u)
            sum += own[block.terms[u]] * block.values[u * Block::kRows + i];
          scores[k] = sum;
        }
        size.held_out += data.test_w[row] *
                         data.likelihood.loss(scores.data(),
                                              &teacher.responses[data.at(row)]);
      }
    }
  });
}

// Each size is fitted to each fold's teacher, and scored on that fold's real
// rows. Two nested fits that differ by d in squares differ in held-out loss
// with a standard error of 2 sqrt(noise d).
void choose_size(Student& student, const TeacherSummary& teacher) {
  // Under the full ridge, two near copies of a slope would beat one.
  TermSelection whole(student, {}, kRidge / 20 * teacher.noise,
                      fold_responses(student, teacher));
  TermSelection path = whole;
  std::vector<PageSize> sizes(1);
  for (;;) {
    student.monitor.check();
    for (Index fold = 1; fold <= teacher.fold_scores.size(); ++fold) {
      for (Index k = 0; k < student.data.scores(); ++k) {
        for (Index t = 0; t < student.terms.size(); ++t)
          sizes.back().coefficients.push_back(
              path.has(t) ? path.coefficient(t, k, fold) : 0);
      }
    }
    const TermSelection::Group group = path.weakest(true, true);
    if (group.terms.empty()) break;
    path.remove(group);
    sizes.push_back({group, sizes.back().lost + group.gain, {}});
  }
  score_sizes(student, teacher, sizes);
  std::size_t best = 0;
  std::size_t chosen = 0;
  for (std::size_t s = 1; s < sizes.size(); ++s) {
    if (!clearly_above(sizes[s].held_out, sizes[best].held_out)) best = s;
    const double error =
        2 * std::sqrt(teacher.noise * (sizes[s].lost - sizes[best].lost));
    if (sizes[s].held_out - sizes[best].held_out <= kTolerance * error)
      chosen = s;
  }
  // What gains next to nothing is not kept by the luck of the held-out rows.
  while (
      chosen + 1 < sizes.size() &&
      clearly_above(kPenalty * teacher.noise, sizes[chosen + 1].removed.gain))
    ++chosen;
  for (std::size_t s = 1; s <= chosen; ++s) whole.remove(sizes[s].removed);
  whole.commit();
}

// The teacher and the synthetic rows shift the level of the predictions. This
// moves the root's constant until they sum to the real rows' responses.
void balance(Student& student, const std::vector<double>& responses) {
  const DistillationData& data = student.data;
  const Link link = data.likelihood.link;
  const Index steps = link == Link::kIdentity || link == Link::kLog ? 1 : 8;
  const double weight =
      std::accumulate(data.w.begin(), data.w.begin() + data.real, 0.0);
  for (Index step = 0; step < steps; ++step) {
    std::vector<Pair> sums(data.scores());
    std::array<double, kMostClasses> means;
    for (Index i = 0; i < data.real; ++i) {
      data.likelihood.means(&student.scores[data.at(i)], means.data());
      for (Index k = 0; k < data.scores(); ++k)
        sums[k] +=
            data.w[i] / weight * Pair{responses[data.at(i) + k], means[k]};
    }
    for (Index k = 0; k < data.scores(); ++k) {
      const double seen = sums[k][0];
      const double given = sums[k][1];
      double shift =
          link == Link::kIdentity ? seen - given : std::log(seen / given);
      if (link == Link::kLogit) shift -= std::log((1 - seen) / (1 - given));
      if (!std::isfinite(shift)) continue;
      student.terms[0].coefficients[k] += shift;
      for (Index i = 0; i < data.size(); ++i)
        student.scores[data.at(i) + k] += shift;
    }
  }
}

}  // namespace

Student distil(const Student& start, const TeacherSummary& teacher,
               const Workers& workers) {
  std::vector<Student> students(start.fixed_splits ? 1 : 2, start);
  if (teacher.fold_scores.empty()) {
    fit_coefficients(students[0], kRidge * teacher.noise, 8);
    return students[0];
  }
  std::array<double, 2> costs{kInfinity, kInfinity};
  workers.for_each(students.size(), [&](Index k) {
    costs[k] = grow_student(students[k], teacher, k * kLateStart);
  });
  Student& student = students[clearly_above(costs[0], costs[1]) ? 1 : 0];
  choose_size(student, teacher);
  fit_coefficients(student, kRidge * teacher.noise, 8);
  balance(student, teacher.responses);
  return student;
}

}  // namespace cartreg
