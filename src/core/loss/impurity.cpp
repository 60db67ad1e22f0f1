#include "core/loss/impurity.h"

namespace cartreg {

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

}  // namespace cartreg
