// The one trainer. A step takes the gradients of a few tiles at the same parameters, each on any
// thread, and then moves every row by Adagrad on the sum of its gradients, added in the tiles'
// order. So there are no races, and the result does not depend on the number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/lockstep.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/kg/defaults.hpp"
#include "netemb/kg/objective.hpp"
#include "netemb/kg/sampling.hpp"

namespace netemb::kg {

// Small random vectors, and projections that start as the identity, which makes TransR TransE.
inline void start_tables(Parameters& parameters, std::size_t entities, double deviation,
                         std::uint64_t seed, int threads) {
  const double range = deviation * std::sqrt(12.0);
  for (const TableName name : kTableNames) {
    const auto [rows, cols] = parameters.shape(name, entities);
    Matrix& table = parameters.tables[name] = Matrix(rows, cols);
    parallel_chunks(threads, rows, 1024, [&](std::size_t begin, std::size_t end, int /*thread*/) {
      for (std::size_t row = begin; row < end; ++row) {
        if (name == kProjections) {
          if (const std::size_t i = row % parameters.dim; i < table.cols()) table.row(row)[i] = 1;
          continue;
        }
        Random random(subseed(seed, Draw::kStart, name, row));
        for (float& value : table[row]) value = range * (random.uniform() - 0.5);
        if (name == kRelations && parameters.scoring->constrain != nullptr)
          parameters.scoring->constrain(table[row]);
      }
    });
  }
}

class Trainer {
 public:
  // `options` are all chosen. Gives `parameters` their first values. The caller will hold
  // `spare_copies` more of the tables.
  Trainer(Parameters& parameters, const Facts& facts, const TrainOptions& options, int spare_copies)
      : parameters_(parameters),
        facts_(facts),
        options_(options),
        recipe_(scaled_recipe(options)),
        kernels_(*kernels::active().triples),
        seed_(settled(options.seed)),
        shape_{tile_size(2 * settled(options.batch_size)),
               std::min<std::size_t>(settled(options.negatives), facts.entities())},
        dealer_(facts, shape_.queries, parameters.scoring->projects, seed_),
        batch_(std::min((2 * settled(options.batch_size) + shape_.queries - 1) / shape_.queries,
                        dealer_.tiles())),
        threads_(std::min<std::size_t>(thread_count(options.threads), batch_)) {
    check_memory(2 + spare_copies);
    start_tables(parameters, facts.entities(), recipe_.start, seed_, threads_);
    std::size_t most_rows = 0;
    for (const TableName name : kTableNames) {
      const Matrix& table = parameters.tables[name];
      squares_[name] = Matrix(table.rows(), table.cols());
      most_rows = std::max(most_rows, table.rows());
    }
    for (std::size_t i = 0; i < batch_; ++i) gradients_.emplace_back(parameters, shape_);
    for (std::size_t i = 0; i < threads_; ++i) {
      workers_.emplace_back(Objective(parameters, options, shape_, kernels_));
      shards_.emplace_back().latest.resize(most_rows / threads_ + 1);
    }
  }

  // Returns the mean loss per query. Progress counts triples, from the start of the run.
  double run_epoch(std::size_t epoch, Progress& progress) {
    const std::size_t tiles = dealer_.tiles();
    std::vector<double> losses(tiles);
    Lockstep team(static_cast<int>(threads_), batch_);
    run_team(static_cast<int>(threads_), [&](int thread, const std::atomic<bool>& failed) {
      Lockstep::Member member(team, thread, failed);
      for (std::size_t first = 0; first < tiles; first += batch_) {
        const std::size_t count = std::min(batch_, tiles - first);
        const double done = epoch + static_cast<double>(first) / tiles;
        progress.update(static_cast<std::uint64_t>(done * facts_.triples()));
        const double rate = settled(options_.lr) * (1 - done / settled(options_.epochs));
        const auto differentiate = [&](std::size_t i) {
          losses[first + i] = differentiate_tile(epoch, first + i, workers_[thread], gradients_[i]);
        };
        const auto descend = [&](std::size_t shard) {
          for (const TableName name : kTableNames) step(name, shard, count, rate);
        };
        if (!member.phase(count, differentiate) || !member.phase(threads_, descend)) return;
      }
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (!std::isfinite(loss))
      throw DivergenceError("training diverged in epoch ", epoch + 1, "; lower lr");
    return loss / facts_.queries().size();
  }

 private:
  struct alignas(64) Worker {
    explicit Worker(Objective&& own) : objective(std::move(own)) {}

    Objective objective;
    std::vector<Query> queries;
    Pool pool;
  };

  // The rows that are equal modulo the number of threads, and their gradients as linked lists.
  struct alignas(64) Shard {
    struct Entry {
      const float* gradient;
      std::size_t earlier;  // of the same row, counted from 1; or 0
    };

    std::vector<std::size_t> latest;  // by row: its last entry, likewise
    std::vector<Entry> entries;
    std::vector<NodeId> touched;
    std::vector<const float*> sum;
  };

  // Larger tiles spread the cost of their pool; more of them keep more threads busy.
  static std::size_t tile_size(std::size_t batch_queries) {
    constexpr std::size_t kLargest = 4 * kernels::kPanel;
    const std::size_t tiles =
        std::max((batch_queries + kLargest - 1) / kLargest,
                 std::clamp<std::size_t>(batch_queries / kernels::kPanel, 1, 8));
    return (batch_queries + tiles - 1) / tiles;
  }

  void check_memory(int copies) const {
    double floats = 0;
    for (const TableName name : kTableNames) {
      const auto [rows, cols] = parameters_.shape(name, facts_.entities());
      if (rows > kMaxNodes) throw InputError("too many relations for transr at this dim");
      floats += 1.0 * copies * rows * Matrix::padded(cols);
    }
    const double row = Matrix::padded(std::max(parameters_.dim, parameters_.relation_dim));
    const double matrix_rows = parameters_.scoring->projects ? row : 0;
    floats += (batch_ + 3.0 * threads_) * (shape_.entities() + shape_.queries + matrix_rows) *
              (row + kernels::kPanel);
    require_memory(floats * sizeof(float),
                   concat("training ", facts_.entities(), " entities and ", facts_.relations(),
                          " relations at dim ", parameters_.dim),
                   "lower dim, negatives or batch_size");
  }

  double differentiate_tile(std::size_t epoch, std::size_t tile, Worker& worker,
                            Gradient& gradient) const {
    Random random(subseed(seed_, Draw::kTile, epoch, tile));
    dealer_.deal(epoch, tile, worker.queries);
    // A rare relation's few queries do not pay for projecting a whole pool.
    const std::size_t most =
        parameters_.scoring->projects ? 64 * worker.queries.size() : shape_.negatives;
    draw_pool(facts_, std::min(most, shape_.negatives), random, worker.pool);
    return worker.objective.differentiate(worker.queries, worker.pool, random, gradient);
  }

  // Moves one shard of a table by the gradients of the first `tiles` tiles.
  void step(TableName name, std::size_t shard, std::size_t tiles, double rate) {
    auto& [latest, entries, touched, sum] = shards_[shard];
    const auto shards = static_cast<NodeId>(threads_);
    entries.clear();
    touched.clear();
    for (const Gradient& gradient : std::span(gradients_).first(tiles)) {
      for (std::size_t i = 0; i < gradient.rows[name].size(); ++i) {
        const NodeId row = gradient.rows[name][i];
        if (row % shards != shard) continue;
        std::size_t& last = latest[row / shards];
        if (last == 0) touched.push_back(row);
        entries.push_back({gradient.values[name].row(i), last});
        last = entries.size();
      }
    }

    const Scoring& scoring = *parameters_.scoring;
    rate *= std::array{1.0, recipe_.relation_rate, recipe_.projection_rate}[name];
    Matrix& table = parameters_.tables[name];
    for (std::size_t i = 0; i < touched.size(); ++i) {
      if (i + kRowsAhead < touched.size()) {
        const NodeId soon = touched[i + kRowsAhead];
        prefetch(table[soon]);
        prefetch(squares_[name][soon]);
        prefetch({entries[latest[soon / shards] - 1].gradient, table.cols()});
      }
      const NodeId row = touched[i];
      sum.clear();
      for (std::size_t at = std::exchange(latest[row / shards], 0); at != 0;
           at = entries[at - 1].earlier) {
        sum.push_back(entries[at - 1].gradient);
      }
      kernels_.adagrad({table.row(row), squares_[name].row(row), sum.data(), sum.size(),
                        table.cols(), static_cast<float>(rate),
                        static_cast<float>(recipe_.damping)});
      if (name == kRelations && scoring.constrain != nullptr) scoring.constrain(table[row]);
    }
  }

  Parameters& parameters_;
  const Facts& facts_;
  TrainOptions options_;
  Recipe recipe_;
  const kernels::TripleKernels& kernels_;
  std::uint64_t seed_;
  TileShape shape_;
  Dealer dealer_;
  std::size_t batch_;  // tiles in a step
  std::size_t threads_;
  Tables squares_;
  std::vector<Gradient> gradients_;
  std::vector<Worker> workers_;
  std::vector<Shard> shards_;
};

}  // namespace netemb::kg
