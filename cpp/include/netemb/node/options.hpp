// The options of node embeddings. Those left unset are chosen in defaults.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "netemb/base/options.hpp"
#include "netemb/base/threads.hpp"

namespace netemb {

struct WalkOptions {
  std::optional<std::int64_t> num_walks = {};
  std::optional<std::int64_t> walk_length = {};
  double p = 1;
  double q = 1;
  std::string metapath = {};
  std::string node_types = {};
  std::optional<std::int64_t> seed = {};
  std::optional<std::int64_t> threads = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(num_walks, {"num_walks", "walks from every node, per epoch", 1, 1e6});
    option(walk_length, {"walk_length", "nodes in a walk", 2, 1e6});
    option(p, {"p", "node2vec: under 1, walks step back more often", 1e-30, 1e30});
    option(q, {"q", "node2vec: under 1, walks move away; over 1, they stay near", 1e-30, 1e30});
    option(metapath,
           {"metapath", "the types that walks cycle through, as in a,b,a or a,b,a;c,b,c"});
    option(node_types,
           {"node_types", "for metapath: a file with a node and its type on each line"});
    option(seed, {"seed", "makes the result repeatable, on any number of threads", 0, 0x1p63});
    option(threads, {"threads", "threads to use (auto: all the cores allowed)", 1, kMaxThreads});
  }
};

struct TrainOptions : WalkOptions {
  std::string method = "deepwalk";
  std::int64_t dim = 128;
  std::optional<double> reg = {};
  std::optional<std::int64_t> window = {};
  std::int64_t negatives = 5;
  std::optional<std::int64_t> epochs = {};
  std::optional<double> lr = {};
  std::string lr_schedule = "linear";
  std::string order = "2";
  std::optional<std::string> init = {};
  bool freeze = false;
  std::optional<std::int64_t> smooth = {};
  std::string preset = "default";
  bool by_degree = false;
  std::string checkpoint = {};
  double checkpoint_interval = 60;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(method,
           {.name = "method", .help = "the model", .choices = "deepwalk|node2vec|line|spectral"});
    option(dim, {"dim", "numbers in a vector", 1, 4096});
    option(reg, {"reg", "lambda: the L2 penalty that each vector pays per epoch", 0, 1e15});
    option(window,
           {"window", "the farthest that two nodes of a pair lie apart in a walk", 1, 1000});
    option(negatives, {"negatives", "negatives per pair", 1, 1000});
    option(epochs, {"epochs", "passes over fresh walks or edges", 1, 1e7});
    option(lr, {"lr", "the learning rate at the start", 1e-15, 1e15});
    option(lr_schedule, {.name = "lr_schedule",
                         .help = "how the learning rate falls",
                         .choices = "linear|constant"});
    option(order, {.name = "order", .help = "LINE: the order of proximity", .choices = "1|2|both"});
    option(init, {"init", "the start: spectral, random, or a file of vectors"});
    option(freeze, {"freeze", "keep the vectors that init gives as they are"});
    option(smooth, {"smooth", "rounds of averaging with neighbours after training", 0, 1000});
    option(preset, {.name = "preset",
                    .help = "paper: the textbook procedure, with fresh negatives for every pair",
                    .choices = "default|paper"});
    option(by_degree, {"by_degree", "keep the history of nodes grouped by degree, too"});
    WalkOptions::visit(option);
    option(checkpoint, {"checkpoint", "a file to save the state in, and to resume from"});
    option(checkpoint_interval, {"checkpoint_interval", "seconds between checkpoints", 0, 1e9});
  }

  bool is_paper() const { return preset == "paper"; }
  bool is_line() const { return method == "line"; }
  bool is_spectral() const { return method == "spectral"; }
  bool starts_from_vectors() const { return init && init != "random" && init != "spectral"; }
};

}  // namespace netemb
