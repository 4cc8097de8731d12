// The arithmetic of netemb._core.nn. Each function checks the shapes, which the kernels trust.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "netemb/nn/products.hpp"
#include "nn_arrays.hpp"

namespace netemb::bindings::products {

using arrays::filled;
using arrays::Floats;

inline const kernels::MessageKernels& messages() { return *kernels::active().messages; }

inline kernels::Heads split(const Floats& matrix, std::size_t height, std::size_t heads) {
  const std::size_t width = arrays::width(matrix, height);
  if (heads == 0 || width % heads != 0) throw InputError(width, " is no multiple of ", heads);
  return {matrix.data(), heads, width / heads};
}

inline const SparseMatrix& plain(const SparseMatrix* matrix) { return *matrix; }
inline const SparseMatrix& plain(const Transposed* transposed) { return transposed->matrix; }

template <class Sparse>
Floats multiply(const Sparse& sparse, const Floats& in, const std::optional<Floats>& weights,
                int threads) {
  const SparseMatrix& matrix = plain(&sparse);
  const auto heads =
      split(in, matrix.width, weights ? arrays::width(*weights, matrix.entries()) : 1);
  return filled(matrix.height(), in.shape(1), [&](float* out) {
    if (weights) {
      nn::multiply(sparse, weights->data(), heads, out, threads);
    } else {
      nn::multiply(matrix, matrix.values.data(), heads, out, threads);
    }
  });
}

inline Floats entry_dots(const SparseMatrix& matrix, const Floats& left, const Floats& right,
                         std::size_t heads, int threads) {
  const std::size_t width = arrays::width(left, matrix.height());
  if (width != arrays::width(right, matrix.width)) throw InputError("the widths differ");
  const auto parts = split(right, matrix.width, heads);
  return filled(matrix.entries(), heads, [&, kernel = messages().entry_dots](float* out) {
    nn::for_row_ranges(matrix, width, threads, [&](std::size_t begin, std::size_t end) {
      kernel(matrix.pattern(), left.data(), parts, out, begin, end);
    });
  });
}

inline arrays::Of<std::int32_t> largest(const SparseMatrix& matrix, const Floats& in, int threads) {
  const std::size_t width = arrays::width(in, matrix.width);
  return filled<std::int32_t>(
      matrix.height(), width, [&, kernel = messages().largest](std::int32_t* out) {
        nn::for_row_ranges(matrix, width, threads, [&](std::size_t begin, std::size_t end) {
          kernel(matrix.pattern(), in.data(), width, out, begin, end);
        });
      });
}

inline kernels::AttentionScores checked_scores(const SparseMatrix& matrix, const Floats& scores,
                                               float slope) {
  if (matrix.height() > matrix.width) throw InputError("an operator needs a column for each row");
  return {scores.data(), split(scores, matrix.width, 2).width, slope};
}

inline Floats attention(const SparseMatrix& matrix, const Floats& scores, float slope,
                        int threads) {
  const auto checked = checked_scores(matrix, scores, slope);
  return filled(matrix.entries(), checked.heads, [&, kernel = messages().attention](float* out) {
    nn::for_row_ranges(matrix, 8 * checked.heads, threads, [&](std::size_t begin, std::size_t end) {
      kernel(matrix.pattern(), checked, out, begin, end);
    });
  });
}

inline Floats attention_gradient(const SparseMatrix& matrix, const Floats& scores, float slope,
                                 const Floats& attention, const Floats& gradient) {
  const auto checked = checked_scores(matrix, scores, slope);
  for (const Floats* given : {&attention, &gradient}) {
    if (arrays::width(*given, matrix.entries()) != checked.heads) throw InputError("heads differ");
  }
  return filled(matrix.width, 2 * checked.heads, [&](float* out) {
    std::fill_n(out, scores.size(), 0.0F);
    messages().attention_gradient(matrix.pattern(), checked, attention.data(), gradient.data(), out,
                                  0, matrix.height());
  });
}

// With `gradient`, `in` is what the same gate gave.
inline Floats gate(const Floats& in, const std::optional<Floats>& gradient, int activation,
                   float dropout, std::uint64_t seed, int threads) {
  const std::size_t height = in.shape(0);
  if (in.ndim() != 2 || (gradient && gradient->size() != in.size()) ||
      !(dropout >= 0 && dropout < 1)) {
    throw InputError("a gate takes a matrix, and a dropout from 0 to below 1");
  }
  const kernels::Gate how{static_cast<kernels::Activation>(activation), dropout, seed};
  return filled(height, in.shape(1), [&, &table = messages()](float* out) {
    parallel_chunks(threads, in.size(), 1 << 15, [&](std::size_t begin, std::size_t end, int) {
      if (gradient) {
        table.gate_gradient(how, in.data(), gradient->data(), out, begin, end);
      } else {
        table.gate(how, in.data(), out, begin, end);
      }
    });
  });
}

inline Floats matmul(const Floats& left, bool transpose_left, const Floats& right, int threads) {
  const std::size_t height = left.shape(0);
  const std::size_t length = arrays::width(left, height);
  const auto strided = transpose_left ? nn::Strided{left.data(), length, height, 1, length}
                                      : nn::Strided{left.data(), height, length, length, 1};
  const std::size_t width = arrays::width(right, strided.width);
  return filled(strided.height, width,
                [&](float* out) { nn::multiply(strided, right.data(), width, out, threads); });
}

}  // namespace netemb::bindings::products
