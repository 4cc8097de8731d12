// Exporting an embedding: which format a path asks for, whether that format can hold the ids, and
// the writing. An empty `format` leaves the choice to the path's ending.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/io/output_file.hpp"
#include "netemb/io/vector_writers.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb {

enum class Format { kModel, kWord2vec, kWord2vecBinary, kNpy, kCsv, kTsv };

struct FormatInfo {
  Format format;
  std::string_view name;
  std::string_view endings;    // each followed by a space
  std::string_view forbidden;  // characters that it cannot hold in an id
};

inline constexpr std::string_view kWhiteSpace(" \t\n\v\f\r\0", 7);

inline constexpr std::array<FormatInfo, 6> kFormats{{
    {Format::kModel, "netemb", ".netemb ", ""},
    {Format::kWord2vec, "word2vec", ".emb .txt .vec ", kWhiteSpace},
    {Format::kWord2vecBinary, "word2vec-binary", ".bin ", kWhiteSpace},
    {Format::kNpy, "npy", ".npy ", "\n\r"},
    {Format::kCsv, "csv", ".csv ", ""},
    {Format::kTsv, "tsv", ".tsv ", ""},
}};

// "netemb (.netemb), word2vec (.emb .txt .vec), ...", for those that `wanted` accepts.
inline std::string list_formats(const std::function<bool(const FormatInfo&)>& wanted = nullptr) {
  std::string list;
  for (const FormatInfo& info : kFormats) {
    if (wanted && !wanted(info)) continue;
    list += concat(list.empty() ? "" : ", ", info.name, " (",
                   info.endings.substr(0, info.endings.size() - 1), ")");
  }
  return list;
}

// Standard output has no ending, and gets word2vec text.
inline const FormatInfo& choose_format(const std::string& path, std::string_view format) {
  if (format.empty() && (path == "-" || path == "/dev/stdout")) format = "word2vec";
  std::string ending = std::filesystem::path(path).extension();
  for (char& c : ending) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  for (const FormatInfo& info : kFormats) {
    const bool has_ending = !ending.empty() && ending.find(' ') == std::string::npos &&
                            info.endings.find(ending + ' ') != std::string_view::npos;
    if (format.empty() ? has_ending : format == info.name) return info;
  }
  if (!format.empty()) throw InputError("unknown format '", format, "'; use ", list_formats());
  throw InputError(path,
                   ": its ending names no format; change it or give a format: ", list_formats());
}

// Where the ids of a .npy export go: "m.ids.txt" for "m.npy".
inline std::string npy_ids_path(const std::string& path) {
  return std::filesystem::path(path).replace_extension(".ids.txt");
}

namespace detail {

inline bool can_hold(const FormatInfo& info, std::string_view label) {
  return info.forbidden.empty() ||
         (!label.empty() && label.find_first_of(info.forbidden) == std::string_view::npos);
}

}  // namespace detail

// What can be refused before the graph is read: an unknown format, and whatever
// `check_output_path` refuses, for every file that the export would write.
inline void check_export_path(const std::string& path, std::string_view format,
                              const std::vector<std::string>& inputs = {}) {
  check_output_path(path, inputs);
  if (choose_format(path, format).format != Format::kNpy) return;
  if (detail::find_destination(path).is_stream()) {
    throw InputError(path, ": npy is two files, the vectors and the ids, so it needs a file name");
  }
  check_output_path(npy_ids_path(path), inputs);
}

// What can be refused before training: an unknown format, or ids that it cannot hold.
inline void check_export(const Ids& ids, const std::string& path, std::string_view format = {}) {
  const FormatInfo& info = choose_format(path, format);
  if (info.format == Format::kModel) return;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::string label = ids.label(row);
    if (detail::can_hold(info, label)) continue;
    const auto can = [&](const FormatInfo& other) { return detail::can_hold(other, label); };
    throw InputError(path, ": the format ", info.name, " cannot hold the id ", excerpt(label),
                     ", which ", label.empty() ? "is empty" : "has white space",
                     "; these can: ", list_formats(can));
  }
}

inline void export_embedding(const Embedding& embedding, const std::string& path,
                             std::string_view format, int threads, Progress& progress) {
  check_export(*embedding.ids, path, format);
  const Format chosen = choose_format(path, format).format;
  if (chosen == Format::kModel) return save_embedding(embedding, path, progress);
  check_export_path(path, format);
  OutputFile file(path);
  if (chosen == Format::kNpy) {
    OutputFile labels(npy_ids_path(path));
    write_labels(labels, *embedding.ids);
    write_npy(file, embedding.vectors, progress);
    file.sync();
    labels.commit();
  } else if (chosen == Format::kCsv || chosen == Format::kTsv) {
    write_table(file, embedding, chosen == Format::kCsv ? ',' : '\t', threads, progress);
  } else {
    write_word2vec(file, embedding, chosen == Format::kWord2vecBinary, threads, progress);
  }
  file.commit();
}

}  // namespace netemb
