#include "core/search/guided/student.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cartreg {
namespace {

constexpr Index kFewestBeside = 2;  // a shared term, on each side
constexpr Index kFewestInLeaf = 10;
constexpr double kLeafShare = 0.6;  // of the root of the number of real rows

std::array<Positions, 2> part_rows(const DistillationData& data,
                                   const Split& split, const Positions& rows) {
  std::array<Positions, 2> sides{Positions(rows.size()),
                                 Positions(rows.size())};
  std::array<std::size_t, 2> counts{};
  const double* x = data.columns[split.column].x.data();
  for (const Index i : rows) {
    const std::size_t side = split.goes_left(x[i]) ? 0 : 1;
    sides[side][counts[side]++] = i;
  }
  sides[0].resize(counts[0]);
  sides[1].resize(counts[1]);
  return sides;
}

}  // namespace

Student::Student(const DistillationData& rows, const Settings& limits,
                 Monitor& interrupts)
    : data(rows),
      settings(limits),
      monitor(interrupts),
      branches{{0, 0, 0, {}, sequence(rows.size()), rows.real}},
      terms{{{0, {}}, 0, true, rows.start}} {}

std::vector<Index> Student::nodes(Index node) const {
  std::vector<Index> found;
  for (std::vector<Index> waiting{node}; !waiting.empty();) {
    found.push_back(waiting.back());
    waiting.pop_back();
    if (const Index left = branches[found.back()].left; left != 0)
      waiting.insert(waiting.end(), {left + 1, left});
  }
  return found;
}

Index Student::own_terms(Index node) const {
  return static_cast<Index>(
      std::count_if(terms.begin(), terms.end(), [&](const NodeTerm& term) {
        return term.node == node && !term.constant;
      }));
}

void Student::split(Index leaf, const Split& rule) {
  const auto left = static_cast<Index>(branches.size());
  branches[leaf].left = left;
  branches[leaf].split = rule;
  branches.resize(left + 2, Branch{leaf, branches[leaf].depth + 1});
  route(leaf);
  const Index smaller = branches[left].real > branches[left + 1].real ? 1 : 0;
  terms.push_back(
      {{0, {}}, left + smaller, true, std::vector<double>(data.scores())});
}

void Student::collapse(Index node) {
  for (const Index below : nodes(node)) {
    if (below == node) continue;
    branches[below].rows = {};
    const auto is_there = [&](const NodeTerm& term) {
      return term.node == below;
    };
    terms.erase(std::remove_if(terms.begin(), terms.end(), is_there),
                terms.end());
  }
  branches[node].left = 0;
}

void Student::route(Index node) {
  for (const Index at : nodes(node)) {
    Branch& branch = branches[at];
    const Positions& rows = branch.rows;
    branch.real = static_cast<Index>(
        std::lower_bound(rows.begin(), rows.end(), data.real) - rows.begin());
    if (branch.is_leaf()) continue;
    auto sides = part_rows(data, branch.split, rows);
    branches[branch.left].rows = std::move(sides[0]);
    branches[branch.left + 1].rows = std::move(sides[1]);
  }
}

Index Student::fewest_in_leaf() const {
  return std::max({settings.min_leaf, kFewestInLeaf,
                   static_cast<Index>(kLeafShare * std::sqrt(data.real))});
}

bool Student::is_legal(Index node) const {
  const std::vector<Index> all = nodes(node);
  return std::all_of(all.begin(), all.end(), [&](Index at) {
    const Branch& branch = branches[at];
    if (at != 0 && branch.real < kRowsPerTerm * own_terms(at)) return false;
    if (!branch.is_leaf()) return settings.may_split(branch.real, branch.depth);
    double weight = 0;
    for (Index i = 0; i < branch.real; ++i) weight += data.w[branch.rows[i]];
    return branch.real >= fewest_in_leaf() &&
           settings.allows_child(branch.real,
                                 weight / data.real_share * data.mean_weight);
  });
}

Index Student::fewest_beside_term(Index node) const {
  return node == 0 ? std::clamp<Index>(data.real / 4, 1, kFewestBeside)
                   : kRowsPerTerm / 2;
}

bool Student::supports(const NodeTerm& term) const {
  if (term.constant) return true;
  const Branch& branch = branches[term.node];
  const BinnedColumn& column = data.columns[term.column];
  Index above = 0;
  Index below = 0;
  for (Index i = 0; i < branch.real; ++i) {
    const double value = term.of(column.x[branch.rows[i]]);
    above += value > (term.is_step() ? 0 : term.from) ? 1 : 0;
    below += value < (term.is_step() ? 1 : term.to) ? 1 : 0;
  }
  return std::min(above, below) >= fewest_beside_term(term.node);
}

int Student::sign_of(const NodeTerm& term) const {
  if (term.constant || term.kind == Feature::Kind::kMissing) return 0;
  const bool falls = term.kind == Feature::Kind::kRange && term.to < kInfinity;
  return data.columns[term.column].direction * (falls ? -1 : 1);
}

void Student::values_of(const NodeTerm& term, const Index* rows,
                        std::size_t count, double* values) const {
  if (term.constant) {
    std::fill_n(values, count, 1.0);
    return;
  }
  const BinnedColumn& column = data.columns[term.column];
  const double* x = column.x.data();
  if (!term.levels.empty()) {
    BinSet set = 0;
    for (const int code : term.levels) set |= only(column.code_bins[code]);
    // Rare levels share a bin, and then only their codes tell them apart.
    if (!holds(set, kRareBin)) {
      for (std::size_t i = 0; i < count; ++i)
        values[i] = static_cast<int>((set >> column.bins[rows[i]]) & 1);
      return;
    }
  }
  if (term.is_step()) {
    for (std::size_t i = 0; i < count; ++i) values[i] = term.of(x[rows[i]]);
    return;
  }
  const Pair from{term.from, term.from};
  const Pair to{term.to, term.to};
  const double centre = term.of(column.typical);
  const double unit = 1 / (term.to - term.from);
  for (std::size_t i = 0; i < count; i += 2) {
    const std::size_t next = std::min(i + 1, count - 1);
    const Pair two{x[rows[i]], x[rows[next]]};
    const Pair held = (lesser(greater(two, from), to) - centre) * unit;
    const Pair value = two <= kInfinity ? held : Pair{};
    values[i] = value[0];
    values[next] = value[1];
  }
}

void Student::for_blocks(const std::vector<NodeTerm>& some, Index end,
                         FunctionRef<void(const Block&)> visit) const {
  Buffer<double> values(some.size() * Block::kRows);
  for (const Index leaf : nodes()) {
    if (!branches[leaf].is_leaf()) continue;
    std::vector<bool> on_path(branches.size());
    for (Index at = leaf; !on_path[at]; at = branches[at].parent)
      on_path[at] = true;
    std::vector<Index> used;
    for (Index t = 0; t < some.size(); ++t) {
      if (on_path[some[t].node]) used.push_back(t);
    }
    const Positions& rows = branches[leaf].rows;
    const auto size = static_cast<Index>(
        std::lower_bound(rows.begin(), rows.end(), end) - rows.begin());
    for (Index first = 0; first < size; first += Block::kRows) {
      monitor.check();
      const Index count = std::min(Block::kRows, size - first);
      for (std::size_t u = 0; u < used.size(); ++u)
        values_of(some[used[u]], &rows[first], count,
                  &values[u * Block::kRows]);
      visit({used, values.data(), &rows[first], count});
    }
  }
}

void Student::add_scores(Index node, const Positions& rows,
                         std::vector<double>& sums) const {
  Buffer<double> values(rows.size());
  std::vector<Positions> parts(branches.size());
  parts[node] = rows;
  for (const Index at : nodes(node)) {
    monitor.check();
    const Positions own = std::move(parts[at]);
    for (const NodeTerm& term : terms) {
      if (term.node != at) continue;
      values_of(term, own.data(), own.size(), values.data());
      for (Index k = 0; k < data.scores(); ++k) {
        const double coefficient = term.coefficients[k];
        for (std::size_t i = 0; i < own.size(); ++i)
          sums[data.at(own[i]) + k] += coefficient * values[i];
      }
    }
    if (branches[at].is_leaf()) continue;
    auto sides = part_rows(data, branches[at].split, own);
    parts[branches[at].left] = std::move(sides[0]);
    parts[branches[at].left + 1] = std::move(sides[1]);
  }
}

void Student::update() {
  scores.assign(data.targets.size(), 0);
  derivatives.resize(scores.size());
  add_scores(0, branches[0].rows, scores);
  for (Index i = 0; i < data.size(); ++i) {
    const std::size_t at = data.at(i);
    data.likelihood.derivatives(&scores[at], &data.targets[at], data.w[i],
                                &derivatives[at]);
  }
}

double Student::loss() const {
  double sum = 0;
  for (Index i = 0; i < data.size(); ++i) {
    sum += data.w[i] *
           data.likelihood.loss(&scores[data.at(i)], &data.targets[data.at(i)]);
  }
  return sum;
}

std::vector<double> Student::working_response(
    const std::vector<double>& targets) const {
  std::vector<double> response = scores;
  std::array<Pair, kMostClasses> own;
  for (Index i = 0; i < data.size(); ++i) {
    const std::size_t at = data.at(i);
    data.likelihood.derivatives(&scores[at], &targets[at], data.w[i],
                                own.data());
    for (Index k = 0; k < data.scores(); ++k)
      response[at + k] += own[k][0] / derivatives[at + k][1];
  }
  return response;
}

std::vector<CrossProducts> Student::products(
    const std::vector<NodeTerm>& some,
    const std::vector<std::vector<double>>& responses) const {
  const auto size = static_cast<Index>(some.size() + responses.size());
  std::vector<CrossProducts> sums(data.scores(), CrossProducts(size));
  Buffer<double> values(std::size_t{size} * Block::kRows);
  std::vector<Index> columns;
  for_blocks(some, data.size(), [&](const Block& block) {
    columns = block.terms;
    for (auto a = static_cast<Index>(some.size()); a < size; ++a)
      columns.push_back(a);
    for (Index k = 0; k < data.scores(); ++k) {
      std::array<double, Block::kRows> roots;
      for (Index i = 0; i < block.count; ++i)
        roots[i] = std::sqrt(derivatives[data.at(block.rows[i]) + k][1]);
      double* next = values.data();
      for (std::size_t u = 0; u < block.terms.size(); ++u) {
        const double* value = block.values + u * Block::kRows;
        for (Index i = 0; i < block.count; ++i) *next++ = roots[i] * value[i];
      }
      for (const std::vector<double>& response : responses) {
        for (Index i = 0; i < block.count; ++i)
          *next++ = roots[i] * response[data.at(block.rows[i]) + k];
      }
      sums[k].add(columns, values.data(), block.count);
    }
  });
  return sums;
}

}  // namespace cartreg
