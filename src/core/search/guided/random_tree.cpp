#include "core/search/guided/random_tree.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/search/guided/products.h"

namespace cartreg {
namespace {

constexpr Index kTreeInputs = 20;
constexpr Index kScreenedRows = 1000;

// A wide table's trees each screen a random part of its inputs.
std::vector<Input> draw_inputs(const Lesson& lesson, Places places,
                               Random& random, Monitor& monitor) {
  if (lesson.inputs.size() <= kTreeInputs) return lesson.inputs;
  std::vector<Index> order = first(lesson.inputs.size());
  const std::size_t count =
      std::max<std::size_t>(kTreeInputs, order.size() * 3 / 5);
  random.draw(order, count);
  std::vector<Input> drawn;
  for (std::size_t k = 0; k < count; ++k)
    drawn.push_back(lesson.inputs[order[k]]);
  if (places.size() > kScreenedRows) {
    random.draw(places, kScreenedRows);
    places.resize(kScreenedRows);
  }
  return screen(lesson, drawn, places, kTreeInputs, monitor);
}

}  // namespace

// Every node fits what its parent left unexplained.
class RandomTree::Grower {
 public:
  Grower(RandomTree& tree, const Lesson& lesson, const Places& places,
         const Recipe& recipe, const std::vector<double>& residuals,
         Random& random)
      : tree_(tree),
        lesson_(lesson),
        recipe_(recipe),
        random_(random),
        columns_(first(lesson.width())),
        length_(static_cast<Index>(tree.inputs_.size()) + 1) {
    if (recipe.equations) values_ = InputRows(lesson, tree.inputs_, places);
    rows_.reserve(places.size());
    for (Index i = 0; i < places.size(); ++i) {
      const Index place = places[i];
      rows_.push_back(
          {lesson.bins_of(place), i, lesson.w[place], residuals[place]});
    }
  }

  void grow(Monitor& monitor) {
    tree_.forks_.push_back({0, 0, 0});
    tree_.coefficients_.resize(length_);
    std::vector<OpenNode> open_nodes{
        {0, 0, static_cast<Index>(rows_.size()), 0, {}}};
    monitor.check();
    while (!open_nodes.empty()) {
      OpenNode open_node = std::move(open_nodes.back());
      open_nodes.pop_back();
      if ((open_node.end - open_node.begin) * columns_.size() > 100000)
        monitor.check();
      if (recipe_.equations) {
        fit_equation(open_node);
      } else {
        fit_value(open_node);
      }
      tree_.depth_ = std::max(tree_.depth_, open_node.depth);
      if (open_node.depth == recipe_.max_depth ||
          open_node.end - open_node.begin < recipe_.min_split ||
          !choose(open_node))
        continue;
      const Index middle = divide(open_node);
      const Index left = tree_.forks_[open_node.node].left;
      open_nodes.push_back({left + 1, middle, open_node.end,
                            open_node.depth + 1, open_node.above});
      open_nodes.push_back({left, open_node.begin, middle, open_node.depth + 1,
                            std::move(open_node.above)});
    }
  }

  // Leaves what `rate` times the fit does not explain.
  void report(const Places& places, std::vector<double>& residuals) const {
    for (const Row& row : rows_) {
      double& residual = residuals[places[row.position]];
      residual -= recipe_.rate * (residual - row.residual);
    }
  }

 private:
  struct Row {
    const std::uint8_t* bins;
    Index position;
    double weight;
    double residual;
  };

  struct OpenNode {
    Index node;
    Index begin;
    Index end;
    Index depth;
    Products above;  // the parent's, until it is fitted
  };

  double* coefficients(Index node) {
    return tree_.coefficients_.data() + std::size_t{node} * length_;
  }

  void fit_value(const OpenNode& open_node) {
    double weight = 0;
    double sum = 0;
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      weight += rows_[i].weight;
      sum += rows_[i].weight * rows_[i].residual;
    }
    const double step = sum / (weight + recipe_.prior);
    *coefficients(open_node.node) += step;
    for (Index i = open_node.begin; i < open_node.end; ++i)
      rows_[i].residual -= step;
    weight_ = weight;
    sum_ = sum - step * weight;
  }

  void fit_equation(OpenNode& open_node) {
    Products products(length_ + 1);
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      double* values = values_[rows_[i].position];
      values[length_] = rows_[i].residual;
      products.add(values, rows_[i].weight);
    }
    const Index n = open_node.end - open_node.begin;
    if (open_node.depth > 0) products.add_prior(open_node.above, recipe_.prior);
    // The more inputs there are, the more the best one gains by chance.
    const double charge =
        std::max(1.0, 2 * std::log(lesson_.inputs.size() / 10.0));
    // The root has no prior to steady it.
    const bool root = open_node.depth == 0;
    const Ladder ladder(products, 1e-14 * products.weight(),
                        root ? std::min(length_ - 1, n / 3) : length_ - 1);
    const double variance = ladder.loss(ladder.size()) /
                            std::max<Index>(n - (root ? ladder.size() : 0), 1);
    const Index terms = ladder.best(charge * variance);
    const std::vector<double> solution = ladder.solve(products, terms);
    double* own = coefficients(open_node.node);
    own[0] += solution[0];
    for (Index t = 0; t < terms; ++t) own[ladder.element(t)] += solution[t + 1];
    weight_ = sum_ = 0;
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      Row& row = rows_[i];
      const double* values = values_[row.position];
      double fitted = solution[0];
      for (Index t = 0; t < terms; ++t)
        fitted += solution[t + 1] * values[ladder.element(t)];
      row.residual -= fitted;
      weight_ += row.weight;
      sum_ += row.weight * row.residual;
    }
    open_node.above = std::move(products);
  }

  // A cut anywhere between the bins of two random rows, or a random set of
  // levels. Bins without rows are shared out too, as new rows may have them.
  BinSet propose(const OpenNode& open_node, Index column) {
    const Index n = open_node.end - open_node.begin;
    const Index start = random_.below(n);
    const Index one = rows_[open_node.begin + start].bins[column];
    Index other = one;
    for (Index k = 0, i = random_.below(n); k < n && other == one; ++k) {
      other = rows_[open_node.begin + i].bins[column];
      i = i + 1 < n ? i + 1 : 0;
    }
    if (other == one) return 0;
    if (lesson_.columns[column].category) {
      if (random_.below(2) == 0) return only(one);
      return (random_.bits() | only(one)) & ~only(other);
    }
    const auto [low, high] = std::minmax(one, other);
    const BinSet above = ~BinSet{0} << (low + 1 + random_.below(high - low));
    return high == kMissingBin || random_.below(2) == 0
               ? above
               : above & ~only(kMissingBin);
  }

  bool choose(const OpenNode& open_node) {
    const auto wanted =
        static_cast<Index>(std::ceil(recipe_.columns * lesson_.width()));
    Fork best{0, 0, static_cast<Index>(tree_.forks_.size())};
    double most = 0;
    for (Index k = 0, tried = 0; k < columns_.size() && tried < wanted; ++k) {
      std::swap(columns_[k], columns_[k + random_.below(columns_.size() - k)]);
      const Index column = columns_[k];
      const BinSet right = propose(open_node, column);
      if (right == 0) continue;
      ++tried;
      double weight = 0;
      double sum = 0;
      for (Index i = open_node.begin; i < open_node.end; ++i) {
        const Row& row = rows_[i];
        const double w = row.weight * static_cast<double>(static_cast<int>(
                                          (right >> row.bins[column]) & 1));
        weight += w;
        sum += w * row.residual;
      }
      const double rest = weight_ - weight;
      if (!(rest > kWeightSlack * weight_)) continue;
      const double gain = sum * sum / (weight + recipe_.prior) +
                          (sum_ - sum) * (sum_ - sum) / (rest + recipe_.prior);
      if (gain <= most) continue;
      most = gain;
      best.right = right;
      best.column = column;
    }
    if (!(most > 1e-20 * weight_)) return false;
    tree_.forks_[open_node.node] = best;
    tree_.forks_.push_back({0, 0, best.left});
    tree_.forks_.push_back({0, 0, best.left + 1});
    tree_.gains_.resize(tree_.forks_.size());
    tree_.gains_[open_node.node] = static_cast<float>(most);
    tree_.coefficients_.resize(tree_.forks_.size() * length_);
    for (const Index child : {best.left, best.left + 1})
      std::copy_n(coefficients(open_node.node), length_, coefficients(child));
    return true;
  }

  // Returns where the right child's rows begin.
  Index divide(const OpenNode& open_node) {
    const Fork fork = tree_.forks_[open_node.node];
    Index middle = open_node.begin;
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      const bool left = !holds(fork.right, rows_[i].bins[fork.column]);
      std::swap(rows_[i], rows_[middle]);
      middle += static_cast<Index>(left);
    }
    return middle;
  }

  RandomTree& tree_;
  const Lesson& lesson_;
  const Recipe& recipe_;
  Random& random_;
  std::vector<Index> columns_;
  Index length_;
  std::vector<Row> rows_;
  InputRows values_;   // by position
  double weight_ = 0;  // of the node fitted last
  double sum_ = 0;     // of its weighted residuals
};

RandomTree::RandomTree(const Lesson& lesson, const Places& places,
                       const Recipe& recipe, std::vector<double>& residuals,
                       Random& random, Monitor& monitor)
    : rate_(recipe.rate) {
  if (recipe.equations) {
    inputs_ = draw_inputs(lesson, places, random, monitor);
    for (const Index place : places) {
      lowest_ = std::min(lowest_, residuals[place]);
      highest_ = std::max(highest_, residuals[place]);
    }
    const double margin = (highest_ - lowest_) / 10;
    lowest_ -= margin;
    highest_ += margin;
  }
  Grower grower(*this, lesson, places, recipe, residuals, random);
  grower.grow(monitor);
  grower.report(places, residuals);
}

// Rows go down a few at a time, so that the processor overlaps their steps.
void RandomTree::predict(const Lesson& lesson, const Places& places,
                         double weight, double* sums) const {
  constexpr std::size_t kAtOnce = 8;
  const std::size_t length = inputs_.size() + 1;
  for (std::size_t start = 0; start < places.size(); start += kAtOnce) {
    const std::size_t count = std::min(kAtOnce, places.size() - start);
    std::array<const std::uint8_t*, kAtOnce> bins;
    std::array<Index, kAtOnce> nodes{};
    for (std::size_t k = 0; k < kAtOnce; ++k)
      bins[k] = lesson.bins_of(places[start + std::min(k, count - 1)]);
    for (Index depth = 0; depth < depth_; ++depth) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        const Fork& fork = forks_[nodes[k]];
        nodes[k] = fork.left + ((fork.right >> bins[k][fork.column]) & 1);
      }
    }
    for (std::size_t k = 0; k < count; ++k) {
      const Index place = places[start + k];
      const double* own = coefficients_.data() + nodes[k] * length;
      double value = own[0];
      if (length > 1) {
        for (std::size_t t = 1; t < length; ++t)
          value += own[t] * lesson.value(inputs_[t - 1], place);
        value = std::clamp(value, lowest_, highest_);
      }
      sums[place] += weight * rate_ * value;
    }
  }
}

void RandomTree::credit(std::vector<double>& relevance) const {
  for (std::size_t i = 0; i < gains_.size(); ++i)
    relevance[forks_[i].column] += gains_[i];
}

}  // namespace cartreg
