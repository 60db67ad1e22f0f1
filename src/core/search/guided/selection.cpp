#include "core/search/guided/selection.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/search/guided/page_size.h"

namespace cartreg {
namespace {

// The room that these take, where a shared term takes 1.
constexpr double kOwnTermRoom = 1.2;
constexpr double kSplitRoom = 2;
constexpr double kLevelRoom = 0.1;  // for each level but the first
// The same for a character, once the page is what limits the student.
constexpr double kCharacterRoom = 0.03;

}  // namespace

TermSelection::TermSelection(Student& student,
                             const std::vector<NodeTerm>& candidates,
                             double ridge,
                             std::vector<std::vector<double>> others)
    : student_(student),
      pool_(student.terms),
      first_candidate_(static_cast<Index>(pool_.size())) {
  pool_.insert(pool_.end(), candidates.begin(), candidates.end());
  others.insert(others.begin(), student.working_response(student.data.targets));
  const auto size = static_cast<Index>(pool_.size());
  for (CrossProducts& products : student.products(pool_, others)) {
    for (Index t = 1; t < size; ++t)
      products.at(t, t) += ridge + 1e-9 * products.at(t, t);
    fits_.emplace_back(products, size);
  }
  for (Index t = 0; t < first_candidate_; ++t) toggle(t);
  hold_signs();
  set_rooms();
}

void TermSelection::set_rooms() {
  rooms_.assign(1, 0);
  for (Index t = 1; t < pool_.size(); ++t) {
    const NodeTerm& term = pool_[t];
    const auto levels =
        static_cast<double>(std::max<std::size_t>(term.levels.size(), 1));
    const double room = term.constant    ? kSplitRoom
                        : term.node == 0 ? 1
                                         : kOwnTermRoom;
    rooms_.push_back(student_.crowded
                         ? kCharacterRoom * printed_width(student_, term)
                         : room + kLevelRoom * (levels - 1));
    if (term.kind == Feature::Kind::kRange &&
        student_.data.columns[term.column].few.empty())
      rooms_.back() *= kStepHandicap;
  }
}

void TermSelection::toggle(Index term) {
  for (Stepwise& fit : fits_) fit.toggle(term);
}

double TermSelection::gain(const std::vector<Index>& terms) const {
  double sum = 0;
  for (const Stepwise& fit : fits_) sum += fit.gain(terms);
  return sum;
}

Index TermSelection::count(bool constants) const {
  Index found = 0;
  for (Index t = 0; t < pool_.size(); ++t)
    found += has(t) && pool_[t].constant == constants ? 1 : 0;
  return found;
}

Index TermSelection::lines() const {
  std::vector<NodeTerm> used;
  for (Index t = 0; t < pool_.size(); ++t) {
    if (has(t)) used.emplace_back(pool_[t]).coefficients = {coefficient(t, 0)};
  }
  return page_lines(student_, std::move(used));
}

bool TermSelection::may_add(Index term) const {
  const Index node = pool_[term].node;
  Index own = 1;
  for (Index t = 0; t < pool_.size(); ++t)
    own += has(t) && pool_[t].node == node && !pool_[t].constant ? 1 : 0;
  return own * (node == 0 ? 3 : kRowsPerTerm) <= student_.branches[node].real &&
         student_.sign_of(pool_[term]) * coefficient(term, 0) >= 0 &&
         fits_[0].is_independent(term);
}

// Removing one term may turn another, so they go one at a time.
void TermSelection::hold_signs() {
  for (;;) {
    Index worst = 0;
    double most = -1;
    for (Index t = 1; t < pool_.size(); ++t) {
      if (!has(t) || student_.sign_of(pool_[t]) * coefficient(t, 0) >= 0)
        continue;
      if (const double found = gain({t}); clearly_above(found, most)) {
        most = found;
        worst = t;
      }
    }
    if (worst == 0) return;
    toggle(worst);
  }
}

TermSelection::Group TermSelection::weakest(bool terms, bool splits) const {
  const std::vector<Branch>& branches = student_.branches;
  std::vector<bool> is_split(branches.size());
  for (Index t = 1; t < pool_.size(); ++t) {
    if (has(t) && pool_[t].constant)
      is_split[branches[pool_[t].node].parent] = true;
  }
  splits = splits && !student_.fixed_splits;
  Group found;
  for (Index t = 1; t < pool_.size(); ++t) {
    if (!has(t) || !(pool_[t].constant ? splits : terms)) continue;
    Group group{{t}};
    double room = rooms_[t];
    if (pool_[t].constant) {
      const Index left = branches[branches[pool_[t].node].parent].left;
      if (is_split[left] || is_split[left + 1]) continue;
      for (Index u = 1; u < pool_.size(); ++u) {
        if (u == t || !has(u) ||
            (pool_[u].node != left && pool_[u].node != left + 1))
          continue;
        group.terms.push_back(u);
        room += rooms_[u];
      }
    }
    group.gain = gain(group.terms);
    group.worth = group.gain / room;
    if (clearly_above(found.worth, group.worth)) found = std::move(group);
  }
  return found;
}

void TermSelection::remove(const Group& group) {
  for (const Index term : group.terms) toggle(term);
  hold_signs();
}

void TermSelection::add_best(Index count, const Budget& budget) {
  std::vector<bool> tried(pool_.size());
  const Index most_terms = std::min(budget.terms, this->count(false) + count);
  for (;;) {
    student_.monitor.check();
    Index best = 0;
    // A term that gains little may still be better than one that it replaces.
    double most = budget.penalty / 20;
    for (Index t = first_candidate_; t < pool_.size(); ++t) {
      if (tried[t]) continue;
      const double found = gain({t}) / rooms_[t];
      if (!clearly_above(found, most) || !may_add(t)) continue;
      most = found;
      best = t;
    }
    if (best == 0) return;
    tried[best] = true;
    toggle(best);
    hold_signs();
    for (Group group = weakest(true, false);
         group.worth < budget.penalty || this->count(false) > most_terms;
         group = weakest(true, false))
      remove(group);
  }
}

double TermSelection::trim(const Budget& budget) {
  for (double price = budget.penalty;;) {
    student_.monitor.check();
    const bool many_leaves =
        count(true) > budget.leaves && !student_.fixed_splits;
    const Group group = weakest(!many_leaves, true);
    if (group.terms.empty()) return price;
    if (!many_leaves && group.worth >= budget.penalty &&
        count(false) <= budget.terms) {
      if (count(false) == budget.terms) price = group.worth;
      if (budget.lines == kUnlimited || lines() <= budget.lines) return price;
      price = group.worth;
      if (!std::exchange(student_.crowded, true)) {
        set_rooms();
        continue;
      }
    }
    remove(group);
  }
}

void TermSelection::commit() {
  student_.terms.clear();
  for (Index t = 0; t < pool_.size(); ++t) {
    if (!has(t)) {
      if (pool_[t].constant)
        student_.collapse(student_.branches[pool_[t].node].parent);
      continue;
    }
    NodeTerm& term = student_.terms.emplace_back(pool_[t]);
    term.coefficients.clear();
    for (Index k = 0; k < fits_.size(); ++k)
      term.coefficients.push_back(coefficient(t, k));
  }
  student_.update();
}

void fit_coefficients(Student& student, double ridge, Index most_steps) {
  student.update();
  double loss = student.loss();
  for (Index step = 0; step < most_steps; ++step) {
    TermSelection(student, {}, ridge).commit();
    if (student.data.likelihood.link == Link::kIdentity) return;
    const double before = std::exchange(loss, student.loss());
    if (std::abs(before - loss) < ridge / 100) return;
  }
}

}  // namespace cartreg
