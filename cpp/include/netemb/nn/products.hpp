// The threaded products behind the neural networks, on memory that the caller owns. Work is cut by
// the shapes alone, so no result depends on the number of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/sparse_matrix.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/messages.hpp"

namespace netemb::nn {

// Runs work(begin, end) over the rows, in ranges worth a thread's while when each entry costs
// `width` operations.
template <class Work>
void for_row_ranges(const SparseMatrix& matrix, std::size_t width, int threads, const Work& work) {
  constexpr std::size_t kWorthwhile = 1 << 18;
  const std::size_t cost = (matrix.entries() + matrix.height()) * std::max(width, Matrix::kLine);
  const std::size_t rows = matrix.height() / (cost / kWorthwhile + 1) + 1;
  parallel_chunks(threads, matrix.height(), rows,
                  [&](std::size_t begin, std::size_t end, int) { work(begin, end); });
}

// out = matrix * in. `weights`, one per entry and head, stand in for the matrix's values.
inline void multiply(const SparseMatrix& matrix, const float* weights, kernels::Heads in,
                     float* out, int threads) {
  const auto gather = kernels::active().messages->gather;
  for_row_ranges(matrix, in.heads * in.width, threads, [&](std::size_t begin, std::size_t end) {
    gather(matrix.pattern(), weights, in, out, begin, end);
  });
}

// The same with the transpose. `weights` are still in the order of the original's entries.
inline void multiply(const Transposed& transposed, const float* weights, kernels::Heads in,
                     float* out, int threads) {
  const SparseMatrix& matrix = transposed.matrix;
  const auto gather = kernels::active().messages->gather;
  const auto ordered = std::make_unique_for_overwrite<float[]>(matrix.entries() * in.heads);
  for_row_ranges(matrix, in.heads * in.width, threads, [&](std::size_t begin, std::size_t end) {
    for (std::uint64_t entry = matrix.offsets[begin]; entry < matrix.offsets[end]; ++entry) {
      const float* from = weights + transposed.origins[entry] * in.heads;
      if (in.heads == 1) {
        ordered[entry] = *from;
      } else {
        std::copy_n(from, in.heads, &ordered[entry * in.heads]);
      }
    }
    gather(matrix.pattern(), ordered.get(), in, out, begin, end);
  });
}

// A matrix whose element (i, k) is at i * row_step + k * column_step.
struct Strided {
  const float* data;
  std::size_t height;
  std::size_t width;
  std::size_t row_step;
  std::size_t column_step;
};

// out = left * right, where `right` and `out` are row-major and `width` wide.
inline void multiply(const Strided& left, const float* right, std::size_t width, float* out,
                     int threads) {
  constexpr std::size_t kPanel = 96;  // rows of `right` that stay in the first-level cache
  constexpr std::size_t kWorthwhile = 1 << 21;
  const std::size_t stride = Matrix::padded(width);
  const std::size_t inner = left.width;
  std::vector<float> padded;
  if (stride != width) {
    padded.resize(inner * stride);
    for (std::size_t k = 0; k < inner; ++k)
      std::copy_n(right + k * width, width, &padded[k * stride]);
    right = padded.data();
  }
  // A gradient by the weights is small, but a sum over very many rows: cut that sum into parts.
  const std::size_t parts = std::clamp<std::size_t>(inner / (4 * left.height + 1024), 1, 64);
  const std::size_t depth = (inner + parts - 1) / parts;
  const std::size_t rows = Matrix::padded(kWorthwhile / (depth * stride + 1) + 64);
  const std::size_t chunks = (left.height + rows - 1) / rows;
  const bool in_place = parts == 1 && stride == width;
  const std::size_t part_size = left.height * stride;
  const auto scratch = std::make_unique_for_overwrite<float[]>(in_place ? 0 : parts * part_size);
  float* const sums = in_place ? out : scratch.get();

  const auto multiply_add = kernels::active().multiply_add;
  parallel_for(threads, chunks * parts, [&](std::size_t task, int) {
    const std::size_t part = task / chunks;
    const std::size_t row = task % chunks * rows;
    const std::size_t count = std::min(rows, left.height - row);
    const std::size_t end = std::min(inner, (part + 1) * depth);
    float* const own = sums + part * part_size + row * stride;
    std::fill_n(own, count * stride, 0.0F);
    for (std::size_t k = part * depth; k < end; k += kPanel) {
      multiply_add({left.data + row * left.row_step + k * left.column_step, left.row_step,
                    left.column_step, right + k * stride, own, count, std::min(kPanel, end - k),
                    stride});
    }
  });
  if (in_place) return;
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t i = 0; i < part_size; ++i) sums[i] += sums[part * part_size + i];
  }
  for (std::size_t i = 0; i < left.height; ++i)
    std::copy_n(sums + i * stride, width, out + i * width);
}

}  // namespace netemb::nn
