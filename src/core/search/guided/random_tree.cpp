#include "core/search/guided/random_tree.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cartreg {
namespace {

constexpr Index kTreeInputs = 20;
constexpr Index kScreenedRows = 1000;

// A wide table's trees each screen a random part of its inputs.
std::vector<Input> draw_inputs(const DistillationData& data,
                               Positions positions, Random& random,
                               Monitor& monitor) {
  if (data.inputs.size() <= kTreeInputs) return data.inputs;
  std::vector<Index> order = sequence(data.inputs.size());
  const std::size_t count =
      std::max<std::size_t>(kTreeInputs, order.size() * 3 / 5);
  random.draw(order, count);
  std::vector<Input> drawn;
  for (std::size_t k = 0; k < count; ++k)
    drawn.push_back(data.inputs[order[k]]);
  if (positions.size() > kScreenedRows) {
    random.draw(positions, kScreenedRows);
    positions.resize(kScreenedRows);
  }
  return screen(data, drawn, positions, kTreeInputs, monitor);
}

}  // namespace

// Every node fits what its parent left unexplained.
class RandomTree::Grower {
 public:
  Grower(RandomTree& tree, const DistillationData& data,
         const Positions& positions, const TreeParameters& parameters,
         const std::vector<double>& residuals, Random& random)
      : tree_(tree),
        data_(data),
        parameters_(parameters),
        random_(random),
        columns_(sequence(data.width())),
        length_(static_cast<Index>(tree.inputs_.size()) + 1) {
    if (parameters.equations)
      values_ = InputRows(data, tree.inputs_, positions);
    rows_.reserve(positions.size());
    for (Index i = 0; i < positions.size(); ++i) {
      const Index position = positions[i];
      rows_.push_back(
          {data.bins_of(position), i, data.w[position], residuals[position]});
    }
  }

  void grow(Monitor& monitor) {
    tree_.nodes_.push_back({0, 0, 0});
    tree_.coefficients_.resize(length_);
    std::vector<OpenNode> open_nodes{
        {0, 0, static_cast<Index>(rows_.size()), 0, {}}};
    monitor.check();
    while (!open_nodes.empty()) {
      OpenNode open_node = std::move(open_nodes.back());
      open_nodes.pop_back();
      if ((open_node.end - open_node.begin) * columns_.size() > 100000)
        monitor.check();
      if (parameters_.equations) {
        fit_equation(open_node);
      } else {
        fit_value(open_node);
      }
      tree_.depth_ = std::max(tree_.depth_, open_node.depth);
      if (open_node.depth == parameters_.max_depth ||
          open_node.end - open_node.begin < parameters_.min_split ||
          !choose(open_node))
        continue;
      const Index middle = divide(open_node);
      const Index left = tree_.nodes_[open_node.node].left;
      open_nodes.push_back({left + 1, middle, open_node.end,
                            open_node.depth + 1, open_node.above});
      open_nodes.push_back({left, open_node.begin, middle, open_node.depth + 1,
                            std::move(open_node.above)});
    }
  }

  // Leaves what `rate` times the fit does not explain.
  void report(const Positions& positions,
              std::vector<double>& residuals) const {
    for (const Row& row : rows_) {
      double& residual = residuals[positions[row.slot]];
      residual -= parameters_.rate * (residual - row.residual);
    }
  }

 private:
  struct Row {
    const std::uint8_t* bins;
    Index slot;  // among the tree's own rows
    double weight;
    double residual;
  };

  struct OpenNode {
    Index node;
    Index begin;
    Index end;
    Index depth;
    CrossProducts above;  // the parent's, until it is fitted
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
    const double step = sum / (weight + parameters_.prior);
    *coefficients(open_node.node) += step;
    for (Index i = open_node.begin; i < open_node.end; ++i)
      rows_[i].residual -= step;
    weight_ = weight;
    sum_ = sum - step * weight;
  }

  void fit_equation(OpenNode& open_node) {
    CrossProducts products(length_ + 1);
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      double* values = values_[rows_[i].slot];
      values[length_] = rows_[i].residual;
      products.add(values, rows_[i].weight);
    }
    const Index n = open_node.end - open_node.begin;
    if (open_node.depth > 0)
      products.add_prior(open_node.above, parameters_.prior);
    // The more inputs there are, the more the best one gains by chance.
    const double penalty =
        std::max(1.0, 2 * std::log(data_.inputs.size() / 10.0));
    // The root has no prior to steady it.
    const bool root = open_node.depth == 0;
    const ForwardSelection selection(
        products, {root ? std::min(length_ - 1, n / 3) : length_ - 1,
                   1e-14 * products.weight()});
    const double variance =
        selection.loss(selection.size()) /
        std::max<Index>(n - (root ? selection.size() : 0), 1);
    const Index terms = selection.best_size(penalty * variance);
    const std::vector<double> solution = selection.solve(products, terms);
    double* own = coefficients(open_node.node);
    own[0] += solution[0];
    for (Index t = 0; t < terms; ++t)
      own[selection.column(t)] += solution[t + 1];
    weight_ = sum_ = 0;
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      Row& row = rows_[i];
      const double* values = values_[row.slot];
      double fitted = solution[0];
      for (Index t = 0; t < terms; ++t)
        fitted += solution[t + 1] * values[selection.column(t)];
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
    if (data_.columns[column].category) {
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
        static_cast<Index>(std::ceil(parameters_.columns * data_.width()));
    PackedNode best{0, 0, static_cast<Index>(tree_.nodes_.size())};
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
      const double gain =
          sum * sum / (weight + parameters_.prior) +
          (sum_ - sum) * (sum_ - sum) / (rest + parameters_.prior);
      if (!clearly_above(gain, most)) continue;
      most = gain;
      best.right = right;
      best.column = column;
    }
    if (!(most > 1e-20 * weight_)) return false;
    tree_.nodes_[open_node.node] = best;
    tree_.nodes_.push_back({0, 0, best.left});
    tree_.nodes_.push_back({0, 0, best.left + 1});
    tree_.gains_.resize(tree_.nodes_.size());
    tree_.gains_[open_node.node] = static_cast<float>(most);
    tree_.coefficients_.resize(tree_.nodes_.size() * length_);
    for (const Index child : {best.left, best.left + 1})
      std::copy_n(coefficients(open_node.node), length_, coefficients(child));
    return true;
  }

  // Returns where the right child's rows begin.
  Index divide(const OpenNode& open_node) {
    const PackedNode node = tree_.nodes_[open_node.node];
    Index middle = open_node.begin;
    for (Index i = open_node.begin; i < open_node.end; ++i) {
      const bool left = !holds(node.right, rows_[i].bins[node.column]);
      std::swap(rows_[i], rows_[middle]);
      middle += static_cast<Index>(left);
    }
    return middle;
  }

  RandomTree& tree_;
  const DistillationData& data_;
  const TreeParameters& parameters_;
  Random& random_;
  std::vector<Index> columns_;
  Index length_;
  std::vector<Row> rows_;
  InputRows values_;   // by slot
  double weight_ = 0;  // of the node fitted last
  double sum_ = 0;     // of its weighted residuals
};

RandomTree::RandomTree(const DistillationData& data, const Positions& positions,
                       const TreeParameters& parameters,
                       std::vector<double>& residuals, Random& random,
                       Monitor& monitor)
    : rate_(parameters.rate) {
  if (parameters.equations) {
    inputs_ = draw_inputs(data, positions, random, monitor);
    for (const Index position : positions) {
      lowest_ = std::min(lowest_, residuals[position]);
      highest_ = std::max(highest_, residuals[position]);
    }
    const double margin = (highest_ - lowest_) / 10;
    lowest_ -= margin;
    highest_ += margin;
  }
  Grower grower(*this, data, positions, parameters, residuals, random);
  grower.grow(monitor);
  grower.report(positions, residuals);
}

// Rows go down a few at a time, so that the processor overlaps their steps.
void RandomTree::predict(const DistillationData& data,
                         const Positions& positions, double weight,
                         double* sums) const {
  constexpr std::size_t kAtOnce = 8;
  const std::size_t length = inputs_.size() + 1;
  for (std::size_t start = 0; start < positions.size(); start += kAtOnce) {
    const std::size_t count = std::min(kAtOnce, positions.size() - start);
    std::array<const std::uint8_t*, kAtOnce> bins;
    std::array<Index, kAtOnce> nodes{};
    for (std::size_t k = 0; k < kAtOnce; ++k)
      bins[k] = data.bins_of(positions[start + std::min(k, count - 1)]);
    for (Index depth = 0; depth < depth_; ++depth) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        const PackedNode& node = nodes_[nodes[k]];
        nodes[k] = node.left + ((node.right >> bins[k][node.column]) & 1);
      }
    }
    for (std::size_t k = 0; k < count; ++k) {
      const Index position = positions[start + k];
      const double* own = coefficients_.data() + nodes[k] * length;
      double value = own[0];
      if (length > 1) {
        for (std::size_t t = 1; t < length; ++t)
          value += own[t] * data.value(inputs_[t - 1], position);
        value = std::clamp(value, lowest_, highest_);
      }
      sums[position] += weight * rate_ * value;
    }
  }
}

void RandomTree::credit(std::vector<double>& relevance) const {
  for (std::size_t i = 0; i < gains_.size(); ++i)
    relevance[nodes_[i].column] += gains_[i];
}

}  // namespace cartreg
