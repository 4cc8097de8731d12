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

inline std::vector<double> flatten_history(const std::vector<EpochStats>& history) {
  std::vector<double> values;
  for (const EpochStats& epoch : history)
    values.insert(values.end(), {epoch.loss, epoch.mean_norm});
  return values;
}

inline std::vector<EpochStats> read_history(const ModelReader& reader) {
  const auto values = reader.values<double>("history");
  if (values.size() % 2 != 0) reader.damaged("its history does not have two columns");
  std::vector<EpochStats> history;
  for (std::size_t i = 0; i < values.size(); i += 2) history.push_back({values[i], values[i + 1]});
  return history;
}

inline void save_embedding(const Embedding& embedding, const std::string& path,
                           Progress& progress) {
  const std::vector<double> history = flatten_history(embedding.history);
  ModelWriter writer("embedding", embedding.options);
  writer.add("vectors", embedding.vectors);
  writer.add("history", history, {embedding.history.size(), 2});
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
