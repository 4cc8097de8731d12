// Work on every row of a table.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/kernels/kernels.hpp"

namespace netemb {

inline constexpr std::size_t kRowChunk = 512;

inline float row_dot(const kernels::Kernels& kernels, const Matrix& a, const Matrix& b,
                     std::size_t row) {
  float dot = 0;
  kernels.row_dots(a.row(row), b.row(row), 1, a.stride(), &dot);
  return dot;
}

// Calls work(row) for every row.
template <class Work>
void for_rows(int threads, std::size_t rows, const Work& work) {
  parallel_chunks(threads, rows, kRowChunk,
                  [&](std::size_t begin, std::size_t end, int /*thread*/) {
                    for (std::size_t row = begin; row < end; ++row) work(row);
                  });
}

// Uniform on [-reach, reach).
inline void randomise(std::span<float> row, float reach, Random random) {
  for (float& x : row)
    x = static_cast<float>(static_cast<std::int32_t>(random.bits() >> 32)) * 0x1p-31F * reach;
}

// A zero row stays zero.
inline void set_length(const kernels::Kernels& kernels, Matrix& vectors, std::size_t row,
                       float length) {
  const float square = row_dot(kernels, vectors, vectors, row);
  const float scale = square > 0 ? length / std::sqrt(square) : 0;
  for (float& x : vectors[row]) x *= scale;
}

inline void set_lengths(Matrix& vectors, float length, int threads) {
  const kernels::Kernels& kernels = kernels::active();
  for_rows(threads, vectors.rows(),
           [&](std::size_t row) { set_length(kernels, vectors, row, length); });
}

inline double mean_norm(const Matrix& vectors, int threads) {
  const kernels::Kernels& kernels = kernels::active();
  std::vector<double> sums((vectors.rows() + kRowChunk - 1) / kRowChunk);
  parallel_chunks(threads, vectors.rows(), kRowChunk,
                  [&](std::size_t begin, std::size_t end, int /*thread*/) {
                    std::array<float, kRowChunk> squares{};
                    kernels.row_dots(vectors.row(begin), vectors.row(begin), end - begin,
                                     vectors.stride(), squares.data());
                    double sum = 0;
                    for (const float square : squares) sum += std::sqrt(square);
                    sums[begin / kRowChunk] = sum;
                  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / vectors.rows();
}

// Copies `from` into the columns of `to` that begin at `column`.
inline void copy_columns(const Matrix& from, Matrix& to, std::size_t column, int threads) {
  for_rows(threads, from.rows(),
           [&](std::size_t row) { std::ranges::copy(from[row], to.row(row) + column); });
}

}  // namespace netemb
