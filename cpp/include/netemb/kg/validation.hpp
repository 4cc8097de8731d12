// Early stopping: keeps the parameters that ranked the validation triples best.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/kg/evaluate.hpp"
#include "netemb/kg/sampling.hpp"

namespace netemb::kg {

class Validation {
 public:
  // Of more validation triples than this, a fixed sample is ranked.
  static constexpr std::size_t kSample = 5000;

  // `truths` holds the training and the validation triples.
  Validation(std::span<const Triple> valid, Facts truths, const TrainOptions& options)
      : truths_(std::move(truths)),
        patience_(options.patience),
        threads_(thread_count(options.threads)) {
    const std::uint64_t order = subseed(settled(options.seed), Draw::kValidation);
    for (std::size_t i = 0; i < std::min(valid.size(), kSample); ++i)
      sample_.push_back(valid[shuffled(i, valid.size(), order)]);
  }

  // Returns the filtered MRR.
  double check(const Parameters& parameters, std::size_t epoch, Progress& progress) {
    const auto ranks = filtered_ranks(parameters, sample_, truths_, threads_, progress, nullptr);
    const double mrr = measure_ranks(ranks, Side::kBoth, truths_.entities()).mrr;
    failures_ = mrr > best_mrr_ ? 0 : failures_ + 1;
    if (mrr < best_mrr_) return mrr;
    best_mrr_ = mrr;
    best_epoch_ = epoch;
    best_ = {};
    for (const TableName name : kTableNames) best_[name] = parameters.tables[name].clone();
    return mrr;
  }

  bool has_stalled() const { return failures_ >= patience_; }
  std::size_t best_epoch() const { return best_epoch_; }
  double best_mrr() const { return best_mrr_; }
  Tables take_best() { return std::move(best_); }

 private:
  Facts truths_;
  std::int64_t patience_;
  int threads_;
  std::vector<Triple> sample_;
  Tables best_;
  double best_mrr_ = -1;
  std::size_t best_epoch_ = 0;
  std::int64_t failures_ = 0;
};

}  // namespace netemb::kg
