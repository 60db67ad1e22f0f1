#include "core/loss/impurity.h"

#include "core/search/greedy/examine.h"

namespace cartreg {
namespace {

double brier(const Tree& tree, Index node, double y) {
  const double* shares = tree.shares_of(node);
  double sum = 0;
  for (Index k = 0; k < tree.classes; ++k) {
    const double miss = (k == y ? 1 : 0) - shares[k];
    sum += miss * miss;
  }
  return sum;
}

// A node's Gini impurity is the Brier score of its own rows. Held-out rows are
// scored so for entropy too, whose loss is infinite in a leaf without a class.
template <Index Width>
class ClassCriterion final : public SumCriterion<Impurity<Width>, Measure> {
 public:
  explicit ClassCriterion(Measure measure)
      : SumCriterion<Impurity<Width>, Measure>(measure), measure_(measure) {}

  double loss_at(const Tree& tree, Index node, const Sample& sample,
                 Index row) const override {
    const double y = sample.y(row);
    if (measure_ == Measure::kGini) return brier(tree, node, y);
    // Shrinkage may round a very light class's share to 0.
    return -std::log2(
        std::max(tree.shares_of(node)[static_cast<int>(y)], 0x1p-1000));
  }

  double score_at(const Tree& tree, Index node, const Sample& sample,
                  Index row) const override {
    return brier(tree, node, sample.y(row));
  }

  double score_unit(const Tree& tree, double unit) const override {
    double sum = 0;
    for (Index k = 0; k < tree.classes; ++k)
      sum += tree.shares[k] * brier(tree, 0, k);
    return sum > 0 ? sum * tree.nodes[0].weight : unit;
  }

 private:
  Measure measure_;
};

}  // namespace

// In a high power of the matrix, each row is a multiple of that eigenvector.
// Squaring reaches a power that parts eigenvalues within 1% of each other.
std::vector<double> leading_eigenvector(std::vector<double> matrix,
                                        std::size_t size) {
  std::vector<double> square(matrix.size());
  for (int round = 0; round < 12; ++round) {
    double trace = 0;
    for (std::size_t i = 0; i < size; ++i) trace += matrix[i * size + i];
    if (!(trace > 0)) break;
    for (double& x : matrix) x /= trace;
    std::fill(square.begin(), square.end(), 0.0);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) {
        const double factor = matrix[i * size + j];
        if (factor == 0) continue;
        for (std::size_t k = 0; k < size; ++k)
          square[i * size + k] += factor * matrix[j * size + k];
      }
    }
    matrix.swap(square);
  }
  // The longest row is the most precise. Rounding must not decide a tie.
  std::size_t longest = 0;
  for (std::size_t i = 1; i < size; ++i) {
    if (matrix[i * size + i] > matrix[longest * size + longest] * (1 + 0x1p-20))
      longest = i;
  }
  const double* row = &matrix[longest * size];
  return {row, row + size};
}

std::shared_ptr<const Criterion> class_criterion(const CriterionName& name) {
  const Measure measure =
      name.loss == "gini" ? Measure::kGini : Measure::kEntropy;
  if (name.classes < 2 || name.classes > kMostClasses)
    throw std::invalid_argument("`classes` is not valid.");
  if (name.classes == 2) return std::make_shared<ClassCriterion<2>>(measure);
  if (name.classes <= 8) return std::make_shared<ClassCriterion<8>>(measure);
  return std::make_shared<ClassCriterion<kMostClasses>>(measure);
}

}  // namespace cartreg
