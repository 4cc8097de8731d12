// The attention coefficients of GAT (Veličković et al., 2018) and their gradient. The lanes of a
// vector are heads.
#pragma once

#include "netemb/kernels/gate.hpp"
#include "netemb/kernels/gather.hpp"
#include "netemb/kernels/messages.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

// Calls body<n>(row, head, each) for every row and every run of n heads. each(visit) calls
// visit(entry, place) on the row's entries, `place` being that of the run among all coefficients.
template <class Body>
NETEMB_INLINE void for_heads(Pattern pattern, size_t heads, size_t begin, size_t end,
                             const Body& body) {
  with_divisor(heads, [&]<size_t kCount>() {
    for (size_t row = begin; row < end; ++row) {
      for (size_t head = 0; head < heads; head += kCount) {
        body.template operator()<kCount>(row, head, [&](const auto& visit) {
          for (size_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry)
            visit(entry, entry * heads + head);
        });
      }
    }
  });
}

inline void attention(Pattern pattern, AttentionScores scores, float* out, size_t begin,
                      size_t end) {
  const size_t heads = scores.heads;
  const size_t stride = 2 * heads;
  for_heads(pattern, heads, begin, end, [&]<size_t kCount>(size_t row, size_t head, auto each) {
    using P = Piece<kCount>;
    const auto own = P::load(scores.rows + row * stride + heads + head);
    auto top = -__builtin_inff() - typename P::Floats{};
    each([&](size_t entry, size_t place) {
      const auto both = own + P::load(scores.rows + pattern.columns[entry] * stride + head);
      const auto logit = both > 0.0F ? both : both * scores.slope;
      top = logit > top ? logit : top;
      P::store(out + place, logit);
    });
    each([&](size_t, size_t place) { P::store(out + place, P::load(out + place) - top); });
  });
  map_numbers(out, out, out, pattern.offsets[begin] * heads, pattern.offsets[end] * heads,
              [](Bits /*index*/, Vec x, Vec /*same*/) { return exp_negative(x); });
  for_heads(pattern, heads, begin, end, [&]<size_t kCount>(size_t, size_t, auto each) {
    using P = Piece<kCount>;
    typename P::Floats total = {};
    each([&](size_t, size_t place) { total += P::load(out + place); });
    each([&](size_t, size_t place) { P::store(out + place, P::load(out + place) / total); });
  });
}

inline void attention_gradient(Pattern pattern, AttentionScores scores, const float* attention,
                               const float* gradient, float* out, size_t begin, size_t end) {
  const size_t heads = scores.heads;
  const size_t stride = 2 * heads;
  for_heads(pattern, heads, begin, end, [&]<size_t kCount>(size_t row, size_t head, auto each) {
    using P = Piece<kCount>;
    typename P::Floats mean = {};
    each([&](size_t, size_t place) {
      mean += P::load(attention + place) * P::load(gradient + place);
    });
    const size_t receiver = row * stride + heads + head;
    auto total = P::load(out + receiver);
    each([&](size_t entry, size_t place) {
      const size_t sender = pattern.columns[entry] * stride + head;
      const auto by_logit = P::load(attention + place) * (P::load(gradient + place) - mean);
      const auto both = P::load(scores.rows + receiver) + P::load(scores.rows + sender);
      const auto by_score = both > 0.0F ? by_logit : by_logit * scores.slope;
      total += by_score;
      P::store(out + sender, P::load(out + sender) + by_score);
    });
    P::store(out + receiver, total);
  });
}

}  // namespace netemb::kernels::NETEMB_LEVEL
