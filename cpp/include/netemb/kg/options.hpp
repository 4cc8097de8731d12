// The options of knowledge-graph embeddings. Those left unset are chosen in defaults.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "netemb/base/options.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/kg/scoring.hpp"

namespace netemb::kg {

struct TrainOptions {
  std::string model = "transe";
  std::optional<std::int64_t> dim = {};
  std::optional<std::int64_t> relation_dim = {};
  std::optional<std::int64_t> norm = {};
  bool reciprocal = false;
  std::string loss = "softmax";
  std::optional<double> margin = {};
  std::optional<std::int64_t> negatives = {};
  std::optional<std::int64_t> batch_size = {};
  std::optional<std::int64_t> epochs = {};
  std::optional<double> lr = {};
  std::optional<double> reg = {};
  std::optional<double> dropout = {};
  std::optional<std::int64_t> validate_every = {};
  std::int64_t patience = 5;
  std::optional<std::int64_t> seed = {};
  std::optional<std::int64_t> threads = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(model, {.name = "model", .help = "the scoring function", .choices = kModelNames});
    option(dim, {"dim", "real numbers in an entity's vector", 1, 4096});
    option(relation_dim, {"relation_dim", "TransR: numbers in a relation's space", 1, 4096});
    option(norm, {"norm", "TransE and TransR: 1 or 2, for the L1 or the L2 distance", 1, 2});
    option(reciprocal, {"reciprocal", "give each relation a second vector, for predicting heads"});
    option(loss, {.name = "loss", .help = "what is minimised", .choices = "softmax|margin"});
    option(margin, {"margin", "the margin of the margin loss", 0, 1e6});
    option(negatives, {"negatives", "false heads, and false tails, for each triple", 1, 1e6});
    option(batch_size, {"batch_size", "triples in a step", 1, 1e6});
    option(epochs, {"epochs", "passes over the triples", 1, 1e7});
    option(lr, {"lr", "Adagrad's learning rate at the start", 1e-15, 1e3});
    option(reg, {"reg", "the L2 penalty on the vectors of each triple", 0, 1e6});
    option(dropout, {"dropout", "the share of a query's numbers left out in training", 0, 0.95});
    option(validate_every, {"validate_every", "epochs between validations", 1, 1e7});
    option(patience, {"patience", "stop after this many validations without a gain", 1, 1e7});
    option(seed, {"seed", "makes the result repeatable, on any number of threads", 0, 0x1p63});
    option(threads, {"threads", "threads to use (auto: all the cores allowed)", 1, kMaxThreads});
  }
};

// Refuses values out of range, and options that would have no effect.
inline void check_train_options(const TrainOptions& options) {
  check_options(options);
  const Scoring& scoring = find_scoring(options.model);
  if (options.relation_dim && !scoring.projects)
    throw InputError("relation_dim applies to transr, not to ", scoring.name);
  if (options.norm && (!scoring.is_distance || scoring.is_complex))
    throw InputError("norm applies to transe and transr, not to ", scoring.name);
  if (options.margin && options.loss != "margin")
    throw InputError("margin applies only to the margin loss; set loss='margin'");
  if (scoring.is_complex && options.dim.value_or(0) % 2 != 0) {
    throw InputError("dim must be even for ", scoring.name,
                     ", since it counts real and imaginary parts");
  }
}

}  // namespace netemb::kg
