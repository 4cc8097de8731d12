// Sequences that the user supplies. They are read once, into a nameless temporary file of row
// numbers, so any one-shot source serves for many epochs and memory holds 8 bytes per sequence.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/digest.hpp"
#include "netemb/base/error.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/sampling/counting.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

class Corpus {
 public:
  // A longer sequence is cut into pieces of this many nodes, each starting where the last ended.
  static constexpr std::size_t kLongest = 65'536;

  Corpus() {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw FileError(path_);
    unlink(path_.c_str());
    file_.reset(fdopen(descriptor, "w+b"));
    if (!file_) throw FileError(path_);
  }

  void add(std::span<const NodeId> sequence) {
    for (std::size_t at = 0; at + 1 < sequence.size(); at += kLongest - 1) {
      const auto piece = sequence.subspan(at, std::min(kLongest, sequence.size() - at));
      if (std::fwrite(piece.data(), sizeof(NodeId), piece.size(), file_.get()) != piece.size()) {
        throw FileError(path_);
      }
      offsets_.push_back(offsets_.back() + piece.size());
      digest_.add(piece);
      for (std::size_t i = 2; i < piece.size(); ++i) returns_ += piece[i] == piece[i - 2] ? 1 : 0;
    }
  }

  // Call once, after the last `add`. `ids` names the rows.
  void finish(std::shared_ptr<const Ids> ids) {
    if (std::fflush(file_.get()) != 0) throw FileError(path_);
    ids_ = std::move(ids);
  }

  const std::shared_ptr<const Ids>& ids() const { return ids_; }
  std::uint64_t size() const { return offsets_.size() - 1; }  // of sequences with a pair in them
  std::uint64_t positions() const { return offsets_.back(); }
  Digest digest() const { return digest_; }

  // As for a graph: one over how often a sequence steps straight back. Sequences that never do are
  // put at the square root of the number of nodes.
  double effective_degree() const {
    const double steps = positions() - 2 * size();
    return std::clamp((steps + 1) / returns_, 1.0, std::sqrt(ids_->size()));
  }

  void append(std::uint64_t index, Sequences& out) const {
    const std::size_t length = offsets_[index + 1] - offsets_[index];
    out.nodes.resize(out.nodes.size() + length);
    const auto bytes = static_cast<ssize_t>(length * sizeof(NodeId));
    if (pread(fileno(file_.get()), &out.nodes[out.offsets.back()], bytes,
              offsets_[index] * sizeof(NodeId)) != bytes) {
      throw FileError(path_);
    }
    out.end_sequence();
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string path_ = std::filesystem::temp_directory_path() / "netemb-walks-XXXXXX";
  std::unique_ptr<std::FILE, Close> file_;
  std::vector<std::uint64_t> offsets_{0};
  std::shared_ptr<const Ids> ids_;
  std::uint64_t returns_ = 0;
  Digest digest_;
};

inline std::string summary(const Corpus& corpus) {
  return concat(corpus.ids()->size(), " nodes, ", corpus.size(), " walks, ", corpus.positions(),
                " visits");
}

// An epoch is every sequence once, in a fresh order.
class CorpusSampler final : public Sampler {
 public:
  CorpusSampler(const Corpus& corpus, std::int64_t window, std::uint64_t seed)
      : corpus_(corpus), window_(window), seed_(seed) {}

  std::uint64_t size() const override { return corpus_.size(); }
  Window window() const override { return window_; }

  void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    out.clear();
    const std::uint64_t order = subseed(seed_, Stream::kOrder, epoch);
    for (std::uint64_t item = begin; item < end; ++item)
      corpus_.append(shuffled(item, size(), order), out);
  }

  Frequencies frequencies(int threads, Progress& progress) const override {
    return count_walks(*this, corpus_.ids()->size(), corpus_.positions() / size(), threads,
                       progress);
  }

 private:
  const Corpus& corpus_;
  Window window_;
  std::uint64_t seed_;
};

}  // namespace netemb
