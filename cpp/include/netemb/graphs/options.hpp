// The options of whole-graph embeddings, and the defaults of each method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "netemb/base/error.hpp"
#include "netemb/base/options.hpp"
#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/sampling/anonymous_patterns.hpp"

namespace netemb::graphs {

struct Options {
  std::string method = "wl";
  std::optional<std::int64_t> dim = {};
  std::optional<std::int64_t> rounds = {};
  std::optional<bool> node_labels = {};
  std::optional<std::string> scaling = {};
  std::optional<std::int64_t> walk_length = {};
  std::optional<bool> exact = {};
  std::optional<double> error = {};
  std::optional<double> confidence = {};
  std::optional<std::int64_t> negatives = {};
  std::optional<std::int64_t> epochs = {};
  std::optional<double> lr = {};
  std::optional<double> reg = {};
  std::optional<std::int64_t> seed = {};
  std::optional<std::int64_t> threads = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(method, {.name = "method",
                    .help = "the model",
                    .choices = "wl|anonymous_walks|learned_walks|sum|mean|virtual_node"});
    option(dim, {"dim", "numbers in a vector (auto: 2048 for wl, else 128)", 1, 1 << 24});
    option(rounds, {"rounds", "rounds of colour refinement (auto: 3)", 0, 100});
    option(node_labels, {"node_labels", "colours start from node labels (auto: if there are any)"});
    option(scaling, {.name = "scaling",
                     .help = "of counts or shares: none (auto), square roots, or to unit length",
                     .choices = "none|sqrt|unit"});
    option(walk_length,
           {"walk_length", "nodes in an anonymous walk (auto: 7)", 2, AnonymousPatterns::kLongest});
    option(exact, {"exact", "visit every walk (auto: where sampling is no cheaper)"});
    option(error, {"error", "the most L1 error of a sampled distribution (auto: 0.1)", 1e-4, 2});
    option(confidence, {"confidence", "the chance that the error holds (auto: 0.99)", 0, 1 - 1e-6});
    option(negatives, {"negatives", "negatives per pair (auto: 5)", 1, 1000});
    option(epochs, {"epochs", "passes of training", 1, 1e7});
    option(lr, {"lr", "the learning rate at the start", 1e-15, 1e15});
    option(reg, {"reg", "lambda: the L2 penalty that each vector pays per epoch", 0, 1e15});
    option(seed, {"seed", "makes the result repeatable, on any number of threads", 0, 0x1p63});
    option(threads, {"threads", "threads to use (auto: all the cores allowed)", 1, kMaxThreads});
  }

  bool uses_walks() const { return method == "anonymous_walks" || method == "learned_walks"; }
  bool is_pooled() const { return method == "sum" || method == "mean"; }
  bool is_inferred() const { return method == "virtual_node" || method == "learned_walks"; }
  bool is_learned() const { return is_pooled() || is_inferred(); }

  // Whether the method has any use for the option.
  bool takes(std::string_view name) const {
    if (name == "dim") return method != "anonymous_walks";
    if (name == "rounds" || name == "node_labels") return !uses_walks();
    if (name == "scaling") return !is_learned();
    if (name == "walk_length" || name == "exact" || name == "error" || name == "confidence")
      return uses_walks();
    if (name == "negatives" || name == "epochs" || name == "lr" || name == "reg")
      return is_learned();
    return true;
  }
};

// Refuses whatever can be refused without the data, and sets the defaults that do not depend on it.
inline Options with_defaults(Options options) {
  check_options(options);
  for (const OptionInfo& info : describe_options(options)) {
    if (info.value == "auto" || options.takes(info.spec.name)) continue;
    throw InputError("the option ", info.spec.name, " does not apply to the method ",
                     options.method);
  }
  const auto choose = [&](std::string_view name, auto& field, auto value) {
    if (!field && options.takes(name)) field = value;
  };
  choose("dim", options.dim, options.method == "wl" ? 2048 : 128);
  choose("rounds", options.rounds, 3);
  choose("scaling", options.scaling, "none");
  choose("walk_length", options.walk_length, 7);
  choose("error", options.error, 0.1);
  choose("confidence", options.confidence, 0.99);
  choose("negatives", options.negatives, 5);
  if (options.method != "wl") choose("seed", options.seed, fresh_seed());
  constexpr std::int64_t kMostLearned = 4096;
  if (options.is_learned() && options.dim > kMostLearned) {
    throw InputError("dim must be between 1 and ", kMostLearned, " for the method ",
                     options.method);
  }
  return options;
}

}  // namespace netemb::graphs
