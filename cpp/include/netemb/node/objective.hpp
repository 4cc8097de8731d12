// The regularised SGNS objective (Zhang, Lu and Shai, 2018). A pair (i, j) with negatives k climbs
//
//   log σ(u_j·v_i) + Σ log σ(-u_k·v_i) - a_i |v_i|² - b_j |u_j|² - Σ b_k |u_k|²
//
// where a and b are λ over the number of times the vector is used in an epoch, so that each vector
// pays λ |.|² once per epoch however frequent its node.
//
// Rows are numbered as the kernels do: v_i is row i, and u_j is row j + output_offset. With one
// shared table, as in first-order LINE, the offset is 0 and the uses add up.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "netemb/kernels/kernels.hpp"
#include "netemb/sampling/alias.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

struct Objective {
  Objective(const Frequencies& frequencies, std::int64_t negatives_per_pair, double lambda,
            bool one_table)
      : nodes(frequencies.input.size()),
        output_offset(one_table ? 0 : kernels::kOutputTable),
        negatives(negatives_per_pair),
        reg(static_cast<float>(lambda)),
        pairs(std::accumulate(frequencies.input.begin(), frequencies.input.end(), 0.0)),
        positions(frequencies.positions) {
    std::vector<double> weights = frequencies.noise;
    for (double& weight : weights) weight = std::sqrt(weight * std::sqrt(weight));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    uses.resize(rows());
    for (std::size_t node = 0; node < nodes; ++node) {
      uses[node] += frequencies.input[node];
      uses[index(node + output_offset)] +=
          frequencies.output[node] + negatives * pairs * weights[node] / total;
    }
    noise = AliasTable(std::move(weights));
  }

  // a or b, for a vector with so many uses per epoch.
  float penalty(float per_epoch) const {
    return per_epoch > 0 ? std::min(reg / per_epoch, 1e20F) : 0;
  }

  std::size_t rows() const { return output_offset == 0 ? nodes : 2 * nodes; }

  // Of a row in `uses`.
  std::size_t index(std::uint32_t row) const {
    return row / kernels::kOutputTable * nodes + row % kernels::kOutputTable;
  }

  NodeId draw_negative(Random& random) const { return output_offset + noise.draw(random); }

  std::size_t nodes;
  std::uint32_t output_offset;
  std::int64_t negatives;
  float reg;
  double pairs;  // per epoch
  double positions;
  AliasTable noise;          // frequency^0.75
  std::vector<float> uses;   // by row, per epoch
  std::vector<bool> frozen;  // the input rows that take no step; empty if there are none
};

// The learning rate over a run, which falls linearly to nearly nothing or stays constant.
struct LearningRate {
  double initial;
  bool falls;
  std::int64_t epochs;

  // `within` is the fraction of `epoch` that is done.
  float at(std::int64_t epoch, double within) const {
    return initial * (falls ? std::fmax(1 - (epoch + within) / epochs, 1e-4) : 1);
  }
};

}  // namespace netemb
