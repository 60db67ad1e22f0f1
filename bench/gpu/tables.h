// Seeded tables for the benchmark.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "core/data/sample.h"

namespace bench {

using cartreg::Index;

struct Data {
  std::vector<std::vector<double>> x;
  std::vector<Index> levels;  // by column; 0 for a number
  std::vector<double> y;
  std::vector<double> w;  // empty without weights

  cartreg::Sample sample() const {
    cartreg::Table table{{}, static_cast<Index>(y.size())};
    for (std::size_t j = 0; j < x.size(); ++j) {
      table.columns.push_back(
          {x[j].data(),
           levels[j] > 0 ? cartreg::Scale::kCategory : cartreg::Scale::kNumber,
           levels[j]});
    }
    return {table, y.data(), w.empty() ? nullptr : w.data()};
  }
};

class Random {
 public:
  explicit Random(unsigned seed) : bits_(seed) {}

  double uniform() {
    return (static_cast<double>(bits_() >> 12) + 0.5) * 0x1p-52;
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * kPi * uniform());
  }

  static constexpr double kPi = 3.141592653589793;

 private:
  std::mt19937_64 bits_;
};

// Friedman's first function of five uniform columns. The others are noise.
inline Data friedman(Index rows, Index columns) {
  Random random(1);
  Data data{{columns, std::vector<double>(rows)},
            std::vector<Index>(columns),
            std::vector<double>(rows),
            {}};
  auto& x = data.x;
  for (auto& column : x) {
    for (double& value : column) value = random.uniform();
  }
  for (Index i = 0; i < rows; ++i) {
    data.y[i] = 10 * std::sin(Random::kPi * x[0][i] * x[1][i]) +
                20 * (x[2][i] - 0.5) * (x[2][i] - 0.5) + 10 * x[3][i] +
                5 * x[4][i] + random.normal();
  }
  return data;
}

struct HardCase {
  const char* name;
  void (*apply)(Data& data, Index row, Random& random);
};

// Each changes one row of a table from `friedman()` with six columns.
inline const HardCase kHardCases[] = {
    {"plain", [](Data&, Index, Random&) {}},
    {"ties",
     [](Data& d, Index i, Random&) {
       for (auto& column : d.x) column[i] = std::floor(3 * column[i]);
       d.x[5][i] = d.x[3][i];
       d.y[i] = std::round(d.y[i] / 8);
     }},
    {"heavy tails",
     [](Data& d, Index i, Random& random) {
       d.y[i] += std::pow(random.uniform(), -1.5);
       d.x[0][i] = std::exp(40 * d.x[0][i]);
     }},
    {"offset", [](Data& d, Index i, Random&) { d.y[i] += 1e9; }},
    {"skewed weights",
     [](Data& d, Index, Random& random) {
       d.w.push_back(std::exp(4 * random.normal()));
     }},
    {"faint rows",
     [](Data& d, Index i, Random&) {
       d.w.push_back(d.x[3][i] < 0.5 ? 1e-40 : 1);
       if (d.x[0][i] < 0.3) d.y[i] *= 1e-30;
     }},
    {"missing values",
     [](Data& d, Index i, Random& random) {
       for (auto& column : d.x) {
         if (random.uniform() < column[i] / 3) column[i] = cartreg::kNaN;
       }
       if (i % 7 == 0) d.y[i] = cartreg::kNaN;
     }},
    {"many levels", [](Data& d, Index i, Random&) {
       d.levels = {255, 256, 5, 2000, 0, 0};
       for (Index j = 0; j < 4; ++j)
         d.x[j][i] =
             i % 50 == j ? cartreg::kNaN : std::ceil(d.x[j][i] * d.levels[j]);
     }}};

inline Data hard_table(const HardCase& hard_case, Index rows) {
  Data data = friedman(rows, 6);
  Random random(2);
  for (Index i = 0; i < rows; ++i) hard_case.apply(data, i, random);
  return data;
}

}  // namespace bench
