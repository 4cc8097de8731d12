// Neighbour sampling for mini-batches (Hamilton, Ying and Leskovec, 2017). A block is the part of
// an operator that one layer needs to compute some rows, with its columns numbered afresh.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/sparse_matrix.hpp"

namespace netemb {

struct Block {
  SparseMatrix matrix;
  std::vector<NodeId> nodes;  // by column; the rows come first, so row i and column i are one node
};

struct Fanout {
  std::optional<std::size_t> most;  // neighbours per row, at least 1; all of them if unset
  bool loops = false;               // each row starts with a self-loop, which is kept besides
  std::uint64_t seed = 0;
};

namespace detail {

// Numbers nodes in order of first appearance, in memory that fits the batch and not the graph.
class Numbering {
 public:
  Numbering(std::size_t most, std::size_t nodes)
      : direct_(nodes <= 8 * most), slots_(direct_ ? nodes : std::bit_ceil(2 * most + 1), kFree) {}

  NodeId operator()(NodeId node) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = direct_ ? node : (node * kGoldenRatio >> 32) & mask;
    while (!direct_ && slots_[at] != kFree && nodes_[slots_[at]] != node) at = (at + 1) & mask;
    if (slots_[at] == kFree) {
      slots_[at] = nodes_.size();
      nodes_.push_back(node);
    }
    return slots_[at];
  }

  std::vector<NodeId> release() && { return std::move(nodes_); }

 private:
  static constexpr NodeId kFree = ~NodeId{0};

  bool direct_;
  std::vector<NodeId> slots_;
  std::vector<NodeId> nodes_;
};

// Fills row `to` of `block` from row `from` of `whole`. The neighbours, turned by a random amount,
// are cut into equal runs and one is drawn from each: so they are distinct and equally likely, and
// their values, scaled up, are unbiased.
inline void sample_row(const SparseMatrix& whole, NodeId from, const Fanout& fanout,
                       SparseMatrix& block, std::size_t to) {
  const std::size_t kept = block.length(to) == whole.length(from) ? block.length(to) : fanout.loops;
  const std::uint64_t source = whole.offsets[from];
  const std::uint64_t place = block.offsets[to];
  std::copy_n(whole.columns.data() + source, kept, block.columns.data() + place);
  std::copy_n(whole.values.data() + source, kept, block.values.data() + place);
  const std::uint64_t degree = whole.length(from) - kept;
  const std::uint64_t count = block.length(to) - kept;
  if (count == 0) return;
  Random random(subseed(fanout.seed, from));
  const std::uint64_t turn = random.below(degree);
  const float scale = static_cast<float>(degree) / static_cast<float>(count);
  for (std::uint64_t i = 0, run = 0; i < count; ++i) {
    const std::uint64_t next_run = (i + 1) * degree / count;
    const std::uint64_t turned = turn + run + random.below(next_run - run);
    const std::uint64_t entry = source + kept + (turned < degree ? turned : turned - degree);
    block.columns[place + kept + i] = whole.columns[entry];
    block.values[place + kept + i] = whole.values[entry] * scale;
    run = next_run;
  }
}

}  // namespace detail

// `rows` must be distinct. The result depends on the seed, and not on `threads`.
inline Block sample_block(const SparseMatrix& whole, std::span<const NodeId> rows,
                          const Fanout& fanout, int threads) {
  whole.check_rows(rows);
  if (whole.height() > whole.width) throw InputError("an operator needs a column for each row");
  Block block;
  SparseMatrix& matrix = block.matrix;
  const std::size_t most = std::min(fanout.most.value_or(kMaxNodes), kMaxNodes) + fanout.loops;
  for (const NodeId row : rows)
    matrix.offsets.push_back(matrix.offsets.back() + std::min(whole.length(row), most));
  matrix.columns.resize(matrix.offsets.back());
  matrix.values.resize(matrix.offsets.back());
  parallel_chunks(threads, rows.size(), 1024, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t i = begin; i < end; ++i) detail::sample_row(whole, rows[i], fanout, matrix, i);
  });

  detail::Numbering number(rows.size() + matrix.entries(), whole.width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (number(rows[i]) != i) throw InputError("row ", rows[i], " is asked for twice");
  }
  for (NodeId& column : matrix.columns) column = number(column);
  block.nodes = std::move(number).release();
  matrix.width = block.nodes.size();
  return block;
}

}  // namespace netemb
