// A training run's state as a model file of the kind "checkpoint". Each save replaces the last
// atomically, so a process killed at any moment leaves one that is whole.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/model_file.hpp"
#include "netemb/io/options_json.hpp"
#include "netemb/node/options.hpp"
#include "netemb/node/state.hpp"

namespace netemb {

class Checkpoint {
 public:
  // Opens the file if there is one.
  Checkpoint(const TrainOptions& options, Progress& progress)
      : path_(options.checkpoint), interval_(options.checkpoint_interval) {
    check_output_path(path_);
    if (detail::find_destination(path_).is_stream())
      throw InputError(path_, ": a checkpoint must be an ordinary file");
    // An empty file, as mktemp leaves, holds nothing to resume or to lose.
    if (!std::filesystem::exists(path_) || std::filesystem::is_empty(path_)) return;
    saved_.emplace(path_, true, progress);
    saved_->expect_kind("checkpoint");
  }

  // The seed of the saved run, which a call without one takes over.
  std::optional<std::int64_t> seed() const {
    if (!saved_) return std::nullopt;
    const Json seed = Json::parse(saved_->options()).value("seed", Json());
    if (!seed.is_number_unsigned()) saved_->damaged("it has no seed");
    return seed.get<std::int64_t>();
  }

  // The saved state, or an empty one. `options` are all that shape the result, and `input` is a
  // digest of the data; a checkpoint made with others is refused.
  TrainState resume(const Json& options, std::string input, std::size_t nodes) {
    options_ = json_text(options);
    input_ = std::move(input);
    if (!saved_) return {};
    const ModelReader reader = std::move(*saved_);
    saved_.reset();
    const char* const advice = "; delete it to start afresh, or give another checkpoint path";
    if (reader.text("input") != input_) {
      throw InputError(path_,
                       ": this checkpoint belongs to another graph, other walks or another start",
                       advice);
    }
    const Json mine = Json::parse(options_);
    const Json theirs = Json::parse(reader.options());
    std::string differences;
    for (const auto& [name, value] : mine.items()) {
      const Json other = theirs.contains(name) ? theirs[name] : Json("unset");
      if (other != value)
        differences += concat(differences.empty() ? "" : ", ", name, " ", json_text(other),
                              " (now ", json_text(value), ")");
    }
    if (!differences.empty())
      throw InputError(path_, ": this checkpoint was made with ", differences, advice);
    TrainState state = read_state(reader);
    const std::size_t dim = options.at("dim");
    const bool halved = options.value("order", "") == "both";
    const std::size_t done = state.first_half.cols();
    const auto fits = [&](const Matrix& table, std::size_t cols) {
      return table.rows() == nodes && table.cols() == cols;
    };
    const std::size_t cols = halved && done == 0 ? dim / 2 : dim - done;
    if (!fits(state.inputs, cols) || !fits(state.outputs, cols) ||
        (done > 0 && !fits(state.first_half, dim / 2))) {
      reader.damaged("its tables do not fit the graph");
    }
    return state;
  }

  // Saves if `now` or if the interval has passed since the last save ended.
  void save(const TrainState& state, bool now) {
    if (!now && std::chrono::duration<double>(Clock::now() - last_).count() < interval_) return;
    const std::array<std::int64_t, 3> position{state.rounds, state.epoch,
                                               static_cast<std::int64_t>(state.chunk)};
    const std::array<double, 2> tally{state.tally.loss, state.tally.pairs};
    const FlatHistory history(state.history);
    ModelWriter writer("checkpoint", options_);
    writer.set("input", input_);
    writer.add("inputs", state.inputs);
    writer.add("outputs", state.outputs);
    if (state.first_half.rows() > 0) writer.add("first_half", state.first_half);
    writer.add("position", position);
    writer.add("tally", tally);
    history.add_to(writer);
    writer.write(path_);
    last_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static TrainState read_state(const ModelReader& reader) {
    const auto position = reader.values<std::int64_t>("position");
    const auto tally = reader.values<double>("tally");
    if (position.size() != 3 || tally.size() != 2) reader.damaged("its position is not whole");
    return {.inputs = reader.matrix("inputs").clone(),
            .outputs = reader.matrix("outputs").clone(),
            .first_half = reader.has("first_half") ? reader.matrix("first_half").clone() : Matrix(),
            .rounds = position[0],
            .epoch = position[1],
            .chunk = static_cast<std::uint64_t>(position[2]),
            .tally = {tally[0], tally[1]},
            .history = read_history(reader)};
  }

  std::string path_;
  double interval_;
  std::optional<ModelReader> saved_;
  std::string options_;
  std::string input_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace netemb
