// From a list of edges to a Graph.
//
// Edges are bucketed by source (by their lower end, if undirected), each bucket is sorted, and runs
// of equal targets are merged. An undirected graph is then mirrored, which leaves its rows sorted.
// Repeats are added in sorted order, so the result depends neither on the order of the edges nor on
// the number of threads. The peak is 12 bytes per edge, or 24 with weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/options.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/edge_list.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/pages.hpp"
#include "netemb/graph/sort_nodes.hpp"

namespace netemb {

struct BuildOptions {
  std::optional<bool> directed = {};
  std::string duplicates = "auto";

  template <class Visitor>
  void visit(Visitor&& option) {
    option(directed, {"directed", "edges run one way (auto: only if the input declares so)"});
    option(duplicates,
           {.name = "duplicates",
            .help = "how repeats of an edge merge (auto: weights add up, but an input without "
                    "weights or with every edge listed both ways counts each edge once)",
            .choices = "auto|sum|mean|max|min"});
  }
};

namespace detail {

// An edge in its bucket. The weight's sign bit tells that it was listed from its higher end.
struct WeightedEnd {
  NodeId target;
  float weight;

  bool operator<(const WeightedEnd& other) const {
    return target != other.target ? target < other.target : weight < other.weight;
  }
};

inline NodeId end_target(NodeId end) { return end; }
inline NodeId end_target(WeightedEnd end) { return end.target; }
inline float end_weight(NodeId /*end*/) { return 1; }
inline float end_weight(WeightedEnd end) { return end.weight; }

// End is NodeId for input without weights, and otherwise WeightedEnd.
template <class End>
class Assembler {
 public:
  Assembler(Graph& graph, Progress& progress) : graph_(graph), progress_(progress) {}

  void run(EdgeList& list, std::string_view duplicates, int threads) {
    progress_.begin({"building", "steps", kSteps});
    bucket(list);
    sort_buckets(threads);
    merge(rule_for(duplicates));
    if (!graph_.directed) mirror();
  }

 private:
  enum class Rule : std::uint8_t { kOnce, kSum, kHalfSum, kMean, kMax, kMin };
  enum Step : std::uint8_t { kBucket, kSort, kMerge, kMirror, kSteps };

  static constexpr bool kWeighted = std::is_same_v<End, WeightedEnd>;
  static constexpr std::size_t kAhead = 32;  // how far scattered writes are prefetched

  std::size_t num_nodes() const { return graph_.ids->size(); }

  void tick(Step step, std::uint64_t item) {
    if (item % (1 << 16) == 0) progress_.update(step);
  }

  NodeId bucket_of(Edge edge) const {
    return graph_.directed ? edge.source : std::min(edge.source, edge.target);
  }

  bool needs_reverse(const EdgeBlock& block, std::size_t i) const {
    return graph_.directed && block.is_two_way(i) && block.edges[i].source != block.edges[i].target;
  }

  static End make_end(NodeId target, [[maybe_unused]] float weight) {
    if constexpr (kWeighted) {
      return {target, weight};
    } else {
      return target;
    }
  }

  // Buckets fill from the back, which turns each one's end into its start.
  void bucket(EdgeList& list) {
    starts_ = huge_vector<std::uint64_t>(num_nodes() + 1);
    for (const EdgeBlock& block : list.blocks) {
      progress_.update(kBucket);
      for (std::size_t i = 0; i < block.edges.size(); ++i) {
        if (i + kAhead < block.edges.size())
          __builtin_prefetch(&starts_[bucket_of(block.edges[i + kAhead])]);
        ++starts_[bucket_of(block.edges[i])];
        if (needs_reverse(block, i)) ++starts_[block.edges[i].target];
      }
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ends_ = huge_vector<End>(starts_.back());
    for (; !list.blocks.empty(); list.blocks.pop_back()) {
      const EdgeBlock& block = list.blocks.back();
      for (std::size_t i = block.edges.size(); i-- > 0;) {
        tick(kBucket, i);
        if (i >= 2 * kAhead) {
          __builtin_prefetch(&starts_[bucket_of(block.edges[i - 2 * kAhead])]);
          __builtin_prefetch(&ends_[starts_[bucket_of(block.edges[i - kAhead])] - 1], 1);
        }
        const Edge edge = block.edges[i];
        const NodeId row = bucket_of(edge);
        const float weight = block.weight(i);
        ends_[--starts_[row]] =
            make_end(edge.source ^ edge.target ^ row, row == edge.source ? weight : -weight);
        if (needs_reverse(block, i)) ends_[--starts_[edge.target]] = make_end(row, weight);
      }
    }
  }

  // Tasks hold equal numbers of edges, not of rows: the first rows are often the longest.
  void sort_buckets(int threads) {
    parallel_chunks(threads, ends_.size(), 1 << 16, [&](std::size_t begin, std::size_t end, int) {
      progress_.update(kSort);
      std::vector<NodeId> scratch;
      for (auto start = std::lower_bound(starts_.begin(), starts_.end(), begin); *start < end;
           ++start) {
        const std::span row(ends_.data() + start[0], start[1] - start[0]);
        if constexpr (kWeighted) {
          std::sort(row.begin(), row.end());
        } else {
          sort_nodes(row, num_nodes(), scratch);
        }
      }
    });
  }

  // Calls visit(repeats) for each distinct edge of the row.
  template <class Visit>
  void each_edge(std::size_t row, const Visit& visit) {
    const std::uint64_t stop = starts_[row + 1];
    for (std::uint64_t first = starts_[row], last = first; first < stop; first = last) {
      while (last < stop && end_target(ends_[last]) == end_target(ends_[first])) {
        tick(kMerge, last++);
      }
      visit(std::span<const End>(ends_.data() + first, last - first));
    }
  }

  // Whether every edge weighs the same in both directions, but for rounding.
  bool is_symmetric() {
    bool symmetric = true;
    for (std::size_t row = 0; row < num_nodes() && symmetric; ++row) {
      each_edge(row, [&](std::span<const End> repeats) {
        double balance = 0;
        double total = 0;
        for (const End end : repeats) {
          balance += end_weight(end);
          total += std::abs(end_weight(end));
        }
        symmetric &= end_target(repeats[0]) == row || std::abs(balance) <= 1e-6 * total;
      });
    }
    return symmetric;
  }

  Rule rule_for(std::string_view duplicates) {
    if (duplicates == "sum") return Rule::kSum;
    if (!kWeighted) return Rule::kOnce;
    if (duplicates == "mean") return Rule::kMean;
    if (duplicates == "max") return Rule::kMax;
    if (duplicates == "min") return Rule::kMin;
    return !graph_.directed && is_symmetric() ? Rule::kHalfSum : Rule::kSum;
  }

  static double merged_weight(Rule rule, std::size_t row, std::span<const End> repeats) {
    if (rule == Rule::kOnce) return 1;
    double sum = 0;
    double least = std::numeric_limits<double>::max();
    double most = 0;
    for (const End end : repeats) {
      const double weight = std::abs(end_weight(end));
      sum += weight;
      least = std::min(least, weight);
      most = std::max(most, weight);
    }
    if (rule == Rule::kHalfSum && end_target(repeats[0]) != row) return sum / 2;
    if (rule == Rule::kMean) return sum / static_cast<double>(repeats.size());
    return rule == Rule::kMax ? most : rule == Rule::kMin ? least : sum;
  }

  void merge(Rule rule) {
    graph_.offsets = huge_vector<std::uint64_t>(num_nodes() + 1);
    reserve_huge(graph_.targets, ends_.size());
    if (rule != Rule::kOnce) reserve_huge(graph_.weights, ends_.size());
    for (std::size_t row = 0; row < num_nodes(); ++row) {
      each_edge(row, [&](std::span<const End> repeats) {
        const NodeId target = end_target(repeats[0]);
        const double weight = merged_weight(rule, row, repeats);
        if (weight > std::numeric_limits<float>::max()) {
          throw InputError("the weights of the edge from ", graph_.ids->label(row), " to ",
                           graph_.ids->label(target), " add up to more than a 32-bit number holds");
        }
        graph_.merged_edges += repeats.size() - 1;
        if (weight == 0) {
          ++graph_.zero_edges;
          return;
        }
        graph_.targets.push_back(target);
        if (rule != Rule::kOnce) graph_.weights.push_back(static_cast<float>(weight));
      });
      graph_.offsets[row + 1] = graph_.targets.size();
    }
    graph_.num_edges = graph_.targets.size();
    std::vector<End>().swap(ends_);
    if (std::ranges::all_of(graph_.weights, [](float weight) { return weight == 1; })) {
      std::vector<float>().swap(graph_.weights);
    }
  }

  // Adds the arcs from higher rows to lower ones. Rows are visited from the last and filled from
  // the back, so each receives its own arcs first and then the reversed ones in falling order.
  void mirror() {
    const Adjacency upper = std::move(static_cast<Adjacency&>(graph_));
    std::vector<std::uint64_t>& next = graph_.offsets = std::move(starts_);
    for (std::size_t row = 0; row < num_nodes(); ++row) {
      const auto targets = upper.neighbours(row);
      next[row] = targets.size() - (!targets.empty() && targets[0] == row ? 1 : 0);
    }
    next.back() = 0;
    for (std::uint64_t arc = 0; arc < upper.num_arcs(); ++arc) {
      tick(kMirror, arc);
      ++next[upper.targets[arc]];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    graph_.targets = huge_vector<NodeId>(next.back());
    graph_.weights = huge_vector<float>(upper.weighted() ? next.back() : 0);
    const auto place = [&](NodeId from, NodeId to, std::uint64_t arc) {
      graph_.targets[--next[from]] = to;
      if (upper.weighted()) graph_.weights[next[from]] = upper.weights[arc];
    };
    for (auto row = static_cast<NodeId>(num_nodes()); row-- > 0;) {
      for (std::uint64_t arc = upper.offsets[row + 1]; arc-- > upper.offsets[row];) {
        tick(kMirror, arc);
        if (arc >= 2 * kAhead) {
          __builtin_prefetch(&next[upper.targets[arc - 2 * kAhead]]);
          __builtin_prefetch(&graph_.targets[next[upper.targets[arc - kAhead]] - 1], 1);
        }
        const NodeId target = upper.targets[arc];
        place(row, target, arc);
        if (target != row) place(target, row, arc);
      }
    }
  }

  Graph& graph_;
  Progress& progress_;
  std::vector<std::uint64_t> starts_;  // row r's bucket is ends_[starts_[r], starts_[r + 1])
  std::vector<End> ends_;
};

}  // namespace detail

// Every edge must join rows of `ids`.
inline Graph assemble(std::shared_ptr<const Ids> ids, EdgeList edges, const BuildOptions& options,
                      Progress& progress, int threads) {
  check_options(options);
  Graph graph;
  graph.ids = std::move(ids);
  graph.directed = options.directed.value_or(edges.directed);
  if (edges.weighted) {
    detail::Assembler<detail::WeightedEnd>(graph, progress).run(edges, options.duplicates, threads);
  } else {
    detail::Assembler<NodeId>(graph, progress).run(edges, options.duplicates, threads);
  }
  return graph;
}

}  // namespace netemb
