// The table of kernels for neural networks. Like kernels.hpp, it must define no function.
//
// Dense matrices here are PyTorch's: row-major, of any width, neither padded nor aligned.
#pragma once

#include <cstddef>
#include <cstdint>

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

// The places of a sparse matrix's entries, in compressed rows.
struct Pattern {
  const std::uint64_t* offsets;
  const std::uint32_t* columns;
};

// A dense matrix whose rows are `heads` runs of `width` numbers.
struct Heads {
  const float* rows;
  std::size_t heads;
  std::size_t width;
};

// A row has two numbers per head: the node's scores as a sender, then as a receiver. The receiver
// of the pattern's row i is node i.
struct AttentionScores {
  const float* rows;
  std::size_t heads;
  float slope;  // of the leaky ReLU below zero
};

enum class Activation : std::uint8_t { kNone, kRelu, kElu };

// An activation, then dropout. Whether a number is dropped depends on the seed and its index alone.
struct Gate {
  Activation activation;
  float dropout;  // below 1
  std::uint64_t seed;
};

// Each works on rows, or for a gate numbers, [begin, end) of arrays that it is given whole.
struct MessageKernels {
  // out[i, h] = the sum of weights[e, h] * in[column of e, h] over the entries e of row i.
  void (*gather)(Pattern pattern, const float* weights, Heads in, float* out, std::size_t begin,
                 std::size_t end);
  // out[e, h] = left[row of e, h] . right[column of e, h]
  void (*entry_dots)(Pattern pattern, const float* left, Heads right, float* out, std::size_t begin,
                     std::size_t end);
  // out[i, k] = the first column j of row i with the largest in[j, k]; 0 if the row is empty.
  void (*largest)(Pattern pattern, const float* in, std::size_t width, std::int32_t* out,
                  std::size_t begin, std::size_t end);
  // out[e, h] = the softmax, over e's row, of the leaky ReLU of its two nodes' scores added up.
  void (*attention)(Pattern pattern, AttentionScores scores, float* out, std::size_t begin,
                    std::size_t end);
  // Adds the gradient by the scores to `out`, in rows outside [begin, end) too.
  void (*attention_gradient)(Pattern pattern, AttentionScores scores, const float* attention,
                             const float* gradient, float* out, std::size_t begin, std::size_t end);
  void (*gate)(Gate gate, const float* in, float* out, std::size_t begin, std::size_t end);
  // `gated` is what `gate` gave.
  void (*gate_gradient)(Gate gate, const float* gated, const float* gradient, float* out,
                        std::size_t begin, std::size_t end);
};

}  // namespace netemb::kernels
