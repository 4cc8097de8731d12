// Saving an embedding as a model file, and loading one from a model file or from word2vec vectors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/io/model_file.hpp"
#include "netemb/io/word2vec_reader.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb {
namespace detail {

// Unpacked, if the file is gzip. The file is opened again to be read, which rules out pipes.
inline std::string first_bytes(const std::string& path, Progress& progress) {
  std::error_code missing;  // opening it reports that
  if (path == "-" || std::filesystem::is_other(path, missing)) {
    throw InputError(path, ": vectors load only from an ordinary file, not a pipe or a device");
  }
  try {
    return std::string(ByteWindow(path, progress).peek(std::size_t{1} << 20));
  } catch (const GzipError& error) {
    throw InputError(path, ": ", error.what());
  }
}

}  // namespace detail

// Such as "embedding" or "checkpoint". Empty if `path` is not an ordinary file in the model format.
inline std::string model_kind(const std::string& path) {
  Progress quiet;
  std::error_code ignored;
  const bool is_model = std::filesystem::is_regular_file(path, ignored) &&
                        model_format::has_signature(detail::first_bytes(path, quiet));
  return is_model ? ModelReader(path, false).kind() : "";
}

// A history as the tensors of a model file.
struct FlatHistory {
  FlatHistory() = default;

  explicit FlatHistory(const std::vector<EpochStats>& history) {
    for (const EpochStats& epoch : history) {
      overall.insert(overall.end(), {epoch.loss, epoch.mean_norm});
      for (const auto& [least, most, loss, norm] : epoch.by_degree)
        by_degree.insert(by_degree.end(), {least, most, loss, norm});
    }
  }

  std::size_t epochs() const { return overall.size() / 2; }
  std::size_t groups() const { return epochs() == 0 ? 0 : by_degree.size() / 4 / epochs(); }

  // It must outlive the writer's work.
  void add_to(ModelWriter& writer) const {
    writer.add("history", overall, {epochs(), 2});
    if (groups() > 0) writer.add("history.by_degree", by_degree, {epochs(), groups(), 4});
  }

  std::vector<EpochStats> unpack() const {
    std::vector<EpochStats> history;
    const double* next = by_degree.data();
    for (std::size_t epoch = 0; epoch < epochs(); ++epoch) {
      history.push_back({overall[2 * epoch], overall[2 * epoch + 1]});
      for (std::size_t group = 0; group < groups(); ++group, next += 4)
        history.back().by_degree.push_back({next[0], next[1], next[2], next[3]});
    }
    return history;
  }

  std::vector<double> overall;
  std::vector<double> by_degree;
};

inline std::vector<EpochStats> read_history(const ModelReader& reader) {
  FlatHistory flat;
  flat.overall = reader.values<double>("history");
  if (reader.has("history.by_degree")) flat.by_degree = reader.values<double>("history.by_degree");
  if (flat.overall.size() % 2 != 0) reader.damaged("its history does not have two columns");
  if (flat.by_degree.size() != 4 * flat.epochs() * flat.groups())
    reader.damaged("its history by degree does not fit its epochs");
  return flat.unpack();
}

inline void save_embedding(const Embedding& embedding, const std::string& path,
                           Progress& progress) {
  const FlatHistory history(embedding.history);
  ModelWriter writer("embedding", embedding.options);
  writer.add("vectors", embedding.vectors);
  history.add_to(writer);
  if (!embedding.degrees.empty()) writer.add("degrees", embedding.degrees);
  writer.add("ids", *embedding.ids);
  writer.write(path, progress);
}

inline void save_embedding(const Embedding& embedding, const std::string& path) {
  Progress quiet;
  save_embedding(embedding, path, quiet);
}

// Its vectors are a view of the reader's mapping.
inline Embedding read_embedding(const ModelReader& reader) {
  reader.expect_kind("embedding");
  Embedding embedding{
      std::make_shared<Ids>(reader.ids("ids")), reader.matrix("vectors"), reader.options(), {}};
  const Matrix& vectors = embedding.vectors;
  if (vectors.rows() != embedding.ids->size() || vectors.rows() == 0 || vectors.cols() == 0) {
    reader.damaged("it has ", embedding.ids->size(), " ids and ", vectors.rows(), " vectors of ",
                   vectors.cols());
  }
  embedding.history = read_history(reader);
  if (reader.has("degrees")) {
    embedding.degrees = reader.values<std::uint32_t>("degrees");
    if (embedding.degrees.size() != vectors.rows())
      reader.damaged("its degrees do not fit its ids");
  }
  return embedding;
}

// The contents tell which format a file has. `verify` is ModelReader's. The vectors may be
// unpadded: `clone` them for the kernels.
inline Embedding load_embedding(const std::string& path, bool verify, Progress& progress) {
  const std::string head = detail::first_bytes(path, progress);
  if (model_format::has_signature(head)) {
    return read_embedding(ModelReader(path, verify, progress));
  }
  if (std::string_view rest = head; !is_utf8_text(detail::take_line(rest))) {
    throw InputError(path, ": this is neither a netemb model nor word2vec vectors; if it is text, ",
                     "save it as UTF-8");
  }
  return is_word2vec_binary(head, path) ? read_word2vec_binary(path, progress)
                                        : read_word2vec_text(path, progress);
}

inline Embedding load_embedding(const std::string& path, bool verify = true) {
  Progress quiet;
  return load_embedding(path, verify, quiet);
}

}  // namespace netemb
