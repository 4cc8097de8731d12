// The rules for options that were left unset.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "netemb/base/random.hpp"
#include "netemb/kg/facts.hpp"
#include "netemb/kg/options.hpp"

namespace netemb::kg {

// The model's recipe at these `dim` and `norm`. A score of a given size takes smaller values if
// there are more of them, and smaller still under the L1 norm; rates and penalties follow suit.
inline Recipe scaled_recipe(const TrainOptions& options) {
  const Scoring& scoring = find_scoring(options.model);
  Recipe recipe = scoring.recipe;
  const auto dim = static_cast<double>(options.relation_dim.value_or(settled(options.dim)));
  const double l1_per_l2 = options.norm == 1 ? std::sqrt(std::max(0.4 * dim, 1.0)) : 1;
  const double unit = scoring.is_distance ? std::sqrt(recipe.dim / dim) / l1_per_l2 : 1;
  recipe.lr *= unit;
  recipe.start *= unit;
  recipe.damping /= unit * unit;
  recipe.reg *= l1_per_l2 * l1_per_l2;
  // Rotations and projections have no unit.
  if (scoring.constrain != nullptr) recipe.relation_rate /= unit;
  recipe.projection_rate *= l1_per_l2;
  return recipe;
}

inline TrainOptions choose_options(TrainOptions options, const Facts& facts) {
  const Scoring& scoring = find_scoring(options.model);
  const auto choose = [](auto& option, auto value) {
    if (!option) option = value;
  };
  const auto triples = static_cast<double>(facts.triples());
  const double density = triples / static_cast<double>(facts.entities());
  // A matrix per relation would learn a small graph by heart.
  const std::size_t fitting =
      std::bit_floor(static_cast<std::size_t>(2 * std::sqrt(facts.entities())));
  if (scoring.projects)
    choose(options.dim, std::clamp<std::size_t>(fitting, 16, scoring.recipe.dim));
  choose(options.dim, scoring.recipe.dim);
  if (scoring.projects) choose(options.relation_dim, settled(options.dim));
  if (scoring.is_distance && !scoring.is_complex) choose(options.norm, 2);
  if (options.loss == "margin") choose(options.margin, 4);
  choose(options.negatives, 1024);
  choose(options.batch_size,
         std::clamp<std::size_t>(std::bit_floor(facts.triples() / 32), 32, 1024));
  choose(options.epochs, std::clamp(std::llround(std::sqrt(1.2e8 / triples)), 10LL, 500LL));
  const Recipe recipe = scaled_recipe(options);
  choose(options.lr, recipe.lr);
  choose(options.reg, recipe.reg / std::cbrt(density / 10));
  choose(options.dropout, recipe.dropout);
  choose(options.validate_every, (settled(options.epochs) + 9) / 10);
  choose(options.seed, fresh_seed());
  return options;
}

}  // namespace netemb::kg
