// The scoring functions. Each turns the given entity and the relation into a query vector, and the
// score of a candidate is its dot product with that, or minus its distance from it. The trainer and
// the evaluator do the rest, so a model is this one step and its gradient.
//
// TransE: Bordes et al., 2013. TransR: Lin et al., 2015. DistMult: Yang et al., 2015.
// ComplEx: Trouillon et al., 2016. RotatE: Sun et al., 2019.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "netemb/base/error.hpp"

namespace netemb::kg {

struct Operands {
  const float* anchor;
  const float* relation;
  float sign;  // -1 to follow the relation backwards, from a tail to its head
  std::size_t size;
};

// How a model trains best, at its own `dim`. defaults.hpp adapts it to the options and the graph.
struct Recipe {
  std::int64_t dim;
  double lr;
  double reg;  // at ten triples per entity
  double dropout = 0;
  double start = 0.04;         // the deviation of the first values
  double damping = 1e-8;       // added to Adagrad's sums of squares
  double relation_rate = 1;    // relative to lr
  double projection_rate = 0;  // likewise
  bool pits_anchor = true;     // the given entity is always among the negatives
};

struct Scoring {
  std::string_view name;
  bool is_distance = false;
  bool is_complex = false;  // a vector is pairs of a real and an imaginary part
  bool projects = false;    // each relation has a matrix that maps entities into its own space
  void (*query)(const Operands& in, float* query);
  // From the gradient by the query, adds to that by the anchor and sets that by the relation.
  void (*gradient)(const Operands& in, const float* by_query, float* by_anchor, float* by_relation);
  // Puts a relation's vector back where it belongs after a step. May be null.
  void (*constrain)(std::span<float> relation) = nullptr;
  Recipe recipe;
};

namespace detail {

inline void translate(const Operands& in, float* __restrict query) {
  const auto [a, r, sign, size] = in;
  for (std::size_t i = 0; i < size; ++i) query[i] = a[i] + sign * r[i];
}

inline void translate_gradient(const Operands& in, const float* g, float* __restrict by_anchor,
                               float* __restrict by_relation) {
  const auto [a, r, sign, size] = in;
  for (std::size_t i = 0; i < size; ++i) {
    by_anchor[i] += g[i];
    by_relation[i] = sign * g[i];
  }
}

inline void scale(const Operands& in, float* __restrict query) {
  const auto [a, r, sign, size] = in;
  for (std::size_t i = 0; i < size; ++i) query[i] = a[i] * r[i];
}

inline void scale_gradient(const Operands& in, const float* g, float* __restrict by_anchor,
                           float* __restrict by_relation) {
  const auto [a, r, sign, size] = in;
  for (std::size_t i = 0; i < size; ++i) {
    by_anchor[i] += g[i] * r[i];
    by_relation[i] = g[i] * a[i];
  }
}

// The complex product with the relation, or backwards with its conjugate.
inline void turn(const Operands& in, float* __restrict query) {
  const auto [a, r, sign, size] = in;
  for (std::size_t re = 0, im = 1; im < size; re += 2, im += 2) {
    query[re] = a[re] * r[re] - a[im] * (sign * r[im]);
    query[im] = a[im] * r[re] + a[re] * (sign * r[im]);
  }
}

inline void turn_gradient(const Operands& in, const float* g, float* __restrict by_anchor,
                          float* __restrict by_relation) {
  const auto [a, r, sign, size] = in;
  for (std::size_t re = 0, im = 1; im < size; re += 2, im += 2) {
    by_anchor[re] += g[re] * r[re] + g[im] * (sign * r[im]);
    by_anchor[im] += g[im] * r[re] - g[re] * (sign * r[im]);
    by_relation[re] = g[re] * a[re] + g[im] * a[im];
    by_relation[im] = sign * (g[im] * a[re] - g[re] * a[im]);
  }
}

// A rotation stays on the unit circle, so only the gradient along the circle counts.
inline void rotate_gradient(const Operands& in, const float* g, float* __restrict by_anchor,
                            float* __restrict by_relation) {
  turn_gradient(in, g, by_anchor, by_relation);
  const auto [a, r, sign, size] = in;
  for (std::size_t re = 0, im = 1; im < size; re += 2, im += 2) {
    const float along = by_relation[im] * r[re] - by_relation[re] * r[im];
    by_relation[re] = -along * r[im];
    by_relation[im] = along * r[re];
  }
}

inline void onto_unit_circle(std::span<float> r) {
  for (std::size_t re = 0, im = 1; im < r.size(); re += 2, im += 2) {
    const float length = std::sqrt(r[re] * r[re] + r[im] * r[im]);
    r[re] = length > 0 ? r[re] / length : 1;
    r[im] = length > 0 ? r[im] / length : 0;
  }
}

}  // namespace detail

inline constexpr std::string_view kModelNames = "transe|transr|distmult|complex|rotate";

inline constexpr std::array<Scoring, 5> kScorings{{
    {.name = "transe",
     .is_distance = true,
     .query = detail::translate,
     .gradient = detail::translate_gradient,
     .recipe = {.dim = 256, .lr = 0.22, .reg = 0.00024, .damping = 0.03, .pits_anchor = false}},
    {.name = "transr",
     .is_distance = true,
     .projects = true,
     .query = detail::translate,
     .gradient = detail::translate_gradient,
     .recipe = {.dim = 128,
                .lr = 0.35,
                .reg = 0.00048,
                .damping = 0.03,
                .projection_rate = 0.004,
                .pits_anchor = false}},
    {.name = "distmult",
     .query = detail::scale,
     .gradient = detail::scale_gradient,
     .recipe = {.dim = 256,
                .lr = 0.25,
                .reg = 0.055,
                .dropout = 0.15,
                .start = 0.08,
                .relation_rate = 2}},
    {.name = "complex",
     .is_complex = true,
     .query = detail::turn,
     .gradient = detail::turn_gradient,
     .recipe = {.dim = 512,
                .lr = 0.25,
                .reg = 0.055,
                .dropout = 0.15,
                .start = 0.08,
                .relation_rate = 2}},
    {.name = "rotate",
     .is_distance = true,
     .is_complex = true,
     .query = detail::turn,
     .gradient = detail::rotate_gradient,
     .constrain = detail::onto_unit_circle,
     .recipe = {.dim = 256, .lr = 0.6, .reg = 0.0028, .damping = 1e-4, .relation_rate = 0.5}},
}};

inline const Scoring& find_scoring(std::string_view name) {
  const auto* found = std::ranges::find(kScorings, name, &Scoring::name);
  if (found == kScorings.end())
    throw InputError("model must be one of ", kModelNames, ", not '", name, "'");
  return *found;
}

}  // namespace netemb::kg
