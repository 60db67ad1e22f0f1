// Stepwise selection among a student's terms and splits, and some new terms.
// Gains are exact for squared error, and else those of a Newton step.
#pragma once

#include <vector>

#include "core/search/guided/student.h"

namespace cartreg {

struct Budget {
  Index terms = kUnlimited;
  Index leaves = kUnlimited;
  Index lines = kUnlimited;
  double penalty = 0;  // the least that a term must gain
};

class TermSelection {
 public:
  // Terms that leave together: one alone, or the constant of a split into two
  // leaves and then all those leaves' terms.
  struct Group {
    std::vector<Index> terms;
    double gain = 0;
    double worth = kInfinity;  // for each term's room on the page
  };

  // Starts with the student's own terms. `ridge` is added to each term's sum of
  // squares. The `others` are fitted too, but choose nothing.
  TermSelection(Student& student, const std::vector<NodeTerm>& candidates,
                double ridge, std::vector<std::vector<double>> others = {});

  // Adds up to `count` candidates, each in the place of a weaker term if the
  // budget is full.
  void add_best(Index count, const Budget& budget);
  // Removes the weakest groups until the rest are within the budget. Returns
  // what a new term would then have to gain.
  double trim(const Budget& budget);

  Group weakest(bool terms, bool splits) const;
  void remove(const Group& group);

  bool has(Index term) const { return fits_[0].has(term); }
  // Response 0 is the student's, and the others follow.
  double coefficient(Index term, Index score, Index response = 0) const {
    return fits_[score].coefficient(term, response);
  }

  // Gives the student what is selected.
  void commit();

 private:
  void toggle(Index term);
  double gain(const std::vector<Index>& terms) const;
  Index count(bool constants) const;
  bool may_add(Index term) const;
  void hold_signs();
  Index lines() const;
  void set_rooms();

  Student& student_;
  std::vector<NodeTerm> pool_;
  std::vector<double> rooms_;  // on the page, where a short term takes 1
  Index first_candidate_;
  std::vector<Stepwise> fits_;  // by score
};

// Refits the coefficients until they settle. A term whose sign `monotone`
// forbids is dropped.
void fit_coefficients(Student& student, double ridge, Index most_steps);

}  // namespace cartreg
