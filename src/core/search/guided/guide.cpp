#include "core/search/guided/guide.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/data/totals.h"
#include "core/leaf/equations.h"
#include "core/loss/node_losses.h"
#include "core/loss/squared.h"
#include "core/search/guided/local_search.h"

namespace cartreg {
namespace {

// The data with the teacher's labels, and what is asked of the student.
struct Distillation {
  Distillation(const Sample& sample, const Rows& rows, const Settings& settings,
               const Workers& workers)
      : data(sample, rows, settings.digits, workers.monitor()),
        setup(data, label_by_teacher(data, workers), settings,
              workers.monitor()) {}

  DistillationData data;
  StudentSettings setup;
};

Summary summary_of(const Cases& cases) {
  return squared_summary(totals_of(cases.all()));
}

// The spread that a term adds to the predictions. An infinite value would have
// none to compare, and counts as missing.
double spread_of(const Equation::Term& term, double unit,
                 const NodeRows& rows) {
  double spread = 0;
  double weight = 0;
  double mean = 0;
  for (Index i = 0; i < rows.n; ++i) {
    const double x = term.of(rows.x(term.column, i));
    const double gap =
        term.slope * (std::isfinite(x) ? x : term.fill) * unit - mean;
    const double share = rows.weight(i) / (weight + rows.weight(i));
    spread += weight * share * gap * gap;
    weight += rows.weight(i);
    mean += share * gap;
  }
  return spread;
}

// Gives every node its equation, and the count, mean and loss of its real rows.
void fit_equations(Tree& tree, const StudentSettings& setup,
                   const Sample& sample, const Rows& rows, Monitor& monitor) {
  tree.equations = StudentTree(setup, tree).equations();
  losses_on_rows(tree, *setup.settings.loss, sample.of(rows), {monitor, 1});
  std::vector<Rows> parts(tree.size());
  for (const Index row : rows) {
    tree.descend(sample.table(), row,
                 [&](Index node) { parts[node].push_back(row); });
  }
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Cases cases(sample, std::move(parts[i]));
    const NodeRows own = cases.all();
    const Summary constant = summary_of(cases);
    Node& node = tree.nodes[i];
    node.n = own.n;
    node.weight = constant.weight;
    node.value = node.free_value = constant.value;
    node.slack = constant.gain_slack;
    node.stop = constant.stop;
    Equation& equation = tree.equations[i];
    for (Equation::Term& term : equation.terms)
      term.gain = spread_of(term, equation.unit, own);
    credit_terms(equation, constant.loss - node.loss);
  }
}

// Keeps the equations of a tree that has them, and otherwise needs a teacher.
class GuidedFitter final : public LeafFitter {
 public:
  GuidedFitter(const Sample& sample, Rows rows, Settings settings)
      : sample_(sample),
        rows_(std::move(rows)),
        settings_(std::move(settings)),
        baseline_(summary_of({sample, rows_}).loss) {}

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }

  void fit(Tree& tree, double /*strength*/, Monitor& monitor) const override {
    if (!tree.equations.empty()) return;
    const Distillation distillation(sample_, rows_, settings_, {monitor, 1});
    fit_equations(tree, distillation.setup, sample_, rows_, monitor);
  }

  void credit(Tree& tree) const override { credit_means(tree); }

 private:
  const Sample& sample_;
  Rows rows_;
  Settings settings_;
  double baseline_;
};

class GuidedModel final : public LeafModel {
 public:
  explicit GuidedModel(Settings settings) : settings_(std::move(settings)) {}

  std::unique_ptr<LeafFitter> fitter(const Tree& /*tree*/, const Sample& sample,
                                     const Rows& rows) const override {
    return std::make_unique<GuidedFitter>(sample, rows, settings_);
  }
  bool prunes_as_fitted() const override { return true; }

 private:
  Settings settings_;
};

class GuidedSearch final : public Search {
 public:
  explicit GuidedSearch(const SearchInput& input) : input_(input) {}

  Grown grow(const Workers& workers) override {
    return {grow_fold(input_.sample.rows(), workers)};
  }

  Tree grow_fold(const Rows& rows, const Workers& workers) override {
    const Settings& settings = input_.settings;
    const Distillation distillation(input_.sample, rows, settings, workers);
    Tree tree = local_search(distillation.setup, workers);
    fit_equations(tree, distillation.setup, input_.sample, rows,
                  workers.monitor());
    const bool full = (tree.size() + 1) / 2 == settings.max_leaves;
    for (Node& node : tree.nodes) {
      node.stop = settings.stop_at(node.n, node.depth, node.stop);
      if (!node.is_leaf()) {
        node.stop = Stop::kNone;
      } else if (node.stop == Stop::kNone) {
        node.stop = full ? Stop::kMaxLeaves : Stop::kRefused;
      }
    }
    workers.monitor().advance(rows.size());
    return tree;
  }

 private:
  SearchInput input_;
};

}  // namespace

SearchFactory guided_search() {
  return [](const SearchInput& input, const Workers& /*workers*/) {
    return std::make_unique<GuidedSearch>(input);
  };
}

std::shared_ptr<const LeafModel> guided_leaves(Settings settings) {
  return std::make_shared<GuidedModel>(std::move(settings));
}

}  // namespace cartreg
