#include "core/search/guided/guide.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/data/totals.h"
#include "core/leaf/fitter.h"
#include "core/loss/node_losses.h"
#include "core/loss/squared.h"
#include "core/search/guided/equations.h"
#include "core/search/guided/student.h"

namespace cartreg {
namespace {

// A lesson with its teacher's labels, and what is asked of the tree.
struct Classroom {
  Classroom(const Sample& sample, const Rows& rows, const Settings& settings,
            Vocabulary vocabulary, const Workers& workers)
      : lesson(sample, rows, settings.digits, workers.monitor()),
        course(lesson, teach(lesson, workers), settings, vocabulary,
               workers.monitor()) {}

  Lesson lesson;
  Course course;
};

Summary summary_of(const Cases& cases) {
  return squared_summary(totals_of(cases.all()));
}

// Shares what an equation explains among its terms, by the spread each causes.
// An infinite value would have no spread to compare, and counts as missing.
void credit_terms(Equation& equation, const NodeRows& rows, double explained) {
  double effects = 0;
  for (Equation::Term& term : equation.terms) {
    double weight = 0;
    double mean = 0;
    for (Index i = 0; i < rows.n; ++i) {
      const double x = term.of(rows.x(term.column, i));
      const double gap =
          term.slope * (std::isfinite(x) ? x : term.fill) * equation.unit -
          mean;
      const double share = rows.weight(i) / (weight + rows.weight(i));
      term.gain += weight * share * gap * gap;
      weight += rows.weight(i);
      mean += share * gap;
    }
    effects += term.gain;
  }
  for (Equation::Term& term : equation.terms) {
    term.gain =
        effects > 0 ? term.gain / effects * std::max(explained, 0.0) : 0;
  }
}

// Gives every node the count, mean and loss of its real rows.
void recount(Tree& tree, const Sample& sample, const Rows& rows,
             const LossFunction& loss, Monitor& monitor) {
  losses_on_rows(tree, loss, sample.of(rows), {monitor, 1});
  std::vector<Rows> parts(tree.size());
  for (const Index row : rows) {
    tree.descend(sample.table(), row,
                 [&](Index node) { parts[node].push_back(row); });
  }
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Cases cases(sample, std::move(parts[i]));
    const NodeRows own = cases.all();
    const Summary flat = summary_of(cases);
    Node& node = tree.nodes[i];
    node.n = own.n;
    node.weight = flat.weight;
    node.value = node.free_value = flat.value;
    node.slack = flat.gain_slack;
    node.stop = flat.stop;
    credit_terms(tree.equations[i], own, flat.loss - node.loss);
  }
}

// Keeps the equations of a tree that has them, and otherwise needs a teacher.
class GuidedFitter final : public LeafFitter {
 public:
  GuidedFitter(const Sample& sample, Rows rows, Settings settings,
               Vocabulary vocabulary)
      : sample_(sample),
        rows_(std::move(rows)),
        settings_(std::move(settings)),
        vocabulary_(vocabulary),
        baseline_(summary_of({sample, rows_}).loss) {}

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }

  void fit(Tree& tree, double /*strength*/, Monitor& monitor) const override {
    if (!tree.equations.empty()) return;
    const Classroom room(sample_, rows_, settings_, vocabulary_, {monitor, 1});
    tree.equations = write_equations(room.course, tree, monitor);
    recount(tree, sample_, rows_, *settings_.loss, monitor);
  }

  void credit(Tree& tree) const override { credit_means(tree); }

 private:
  const Sample& sample_;
  Rows rows_;
  Settings settings_;
  Vocabulary vocabulary_;
  double baseline_;
};

class GuidedModel final : public LeafModel {
 public:
  GuidedModel(Settings settings, Vocabulary vocabulary)
      : settings_(std::move(settings)), vocabulary_(vocabulary) {}

  std::unique_ptr<LeafFitter> fitter(const Tree& /*tree*/, const Sample& sample,
                                     const Rows& rows) const override {
    return std::make_unique<GuidedFitter>(sample, rows, settings_, vocabulary_);
  }
  bool prunes_as_fitted() const override { return true; }

 private:
  Settings settings_;
  Vocabulary vocabulary_;
};

Tree grow_guided(const Sample& sample, const Rows& rows,
                 const Settings& settings, Vocabulary vocabulary,
                 const Workers& workers) {
  Monitor& monitor = workers.monitor();
  const Classroom room(sample, rows, settings, vocabulary, workers);
  Tree tree = study(room.course, workers);
  tree.equations = write_equations(room.course, tree, monitor);
  recount(tree, sample, rows, *settings.loss, monitor);
  const bool full = (tree.size() + 1) / 2 == settings.max_leaves;
  for (Node& node : tree.nodes) {
    node.stop = settings.stop_at(node.n, node.depth, node.stop);
    if (!node.is_leaf()) {
      node.stop = Stop::kNone;
    } else if (node.stop == Stop::kNone) {
      node.stop = full ? Stop::kMaxLeaves : Stop::kRefused;
    }
  }
  monitor.advance(rows.size());
  return tree;
}

class GuidedSearch final : public Search {
 public:
  GuidedSearch(const SearchInput& input, Vocabulary vocabulary)
      : input_(input), vocabulary_(vocabulary) {}

  Grown grow(const Workers& workers) override {
    return {grow_fold(input_.sample.rows(), workers)};
  }
  Tree grow_fold(const Rows& rows, const Workers& workers) override {
    return grow_guided(input_.sample, rows, input_.settings, vocabulary_,
                       workers);
  }

 private:
  SearchInput input_;
  Vocabulary vocabulary_;
};

}  // namespace

SearchFactory guided_search(Vocabulary vocabulary) {
  return [=](const SearchInput& input, const Workers& /*workers*/) {
    return std::make_unique<GuidedSearch>(input, vocabulary);
  };
}

std::shared_ptr<const LeafModel> guided_leaves(Settings settings,
                                               Vocabulary vocabulary) {
  return std::make_shared<GuidedModel>(std::move(settings), vocabulary);
}

}  // namespace cartreg
