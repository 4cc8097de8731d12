// Walks as text: one per line, its ids separated by spaces. An id that holds a space, a tab, a
// comma, a semicolon or a quote, or begins with #, % or [, is written in double quotes, as in CSV.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/io/delimiter.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/header.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/io/output_file.hpp"
#include "netemb/io/read_options.hpp"
#include "netemb/io/vector_writers.hpp"
#include "netemb/sampling/corpus.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {
namespace detail {

inline Ids walk_fields(const Ids& ids, const std::string& path) {
  Ids fields;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::string label = ids.label(row);
    if (label.empty() || label.find_first_of("\r\n") != std::string::npos) {
      throw InputError(path, ": a walk file cannot hold the id ", excerpt(label),
                       ", which is empty or has a line break");
    }
    fields.push_back(label.find_first_of(" \t,;\"") == std::string::npos &&
                             label.find_first_of("#%[") != 0
                         ? label
                         : quoted_field(label));
  }
  return fields;
}

// The separator that `line` shows outside quotes: a tab, a comma, a semicolon or a space. 0 if
// none.
inline char walk_separator(std::string_view line, const LineReader& lines) {
  std::string bare;
  bool quoted = false;
  for (const char c : trimmed(line)) {
    quoted ^= c == '"';
    bare += quoted ? '"' : c;
  }
  if (bare.find('\t') != std::string::npos) return '\t';
  for (const char mark : {',', ';'}) {
    if (bare.find(mark) == std::string::npos) continue;
    FieldSplitter splitter(mark, false);
    splitter.split(bare);
    if (std::ranges::none_of(splitter.fields(),
                             [](std::string_view id) { return id.find(' ') != id.npos; }))
      return mark;
    lines.fail("either spaces or '", mark, "' could separate the ids here; set delimiter");
  }
  return bare.find(' ') != std::string::npos ? ' ' : 0;
}

// By default a comment begins with a mark and a blank, since "#ai" may well be an id.
inline bool is_walk_comment(std::string_view line, std::optional<bool> comments) {
  if (!line.starts_with('#') && !line.starts_with('%')) return false;
  return comments.value_or(line.size() == 1 || is_blank(line[1]) || line[1] == line[0]);
}

// Whether the first walk, whose ids are the first `count` and never came again, names columns.
inline bool looks_like_header(const Ids& ids, std::size_t count) {
  Strings names;
  bool words_above_numbers = true;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (row < count) names.emplace_back(ids.text(row));
    words_above_numbers = words_above_numbers && is_number(ids.text(row)) == (row >= count);
  }
  const bool alike = count < ids.size() && shape_of(ids.text(0)) == shape_of(ids.text(count));
  return count < ids.size() && (words_above_numbers || (is_numbered_series(names) && !alike));
}

}  // namespace detail

// Writes the first epoch of `walks`, each of about `walk_length` nodes.
inline void write_walks(const Sampler& walks, std::size_t walk_length, const Ids& ids,
                        const std::string& path, int threads, Progress& progress) {
  const Ids fields = detail::walk_fields(ids, path);
  const std::uint64_t chunk = 32'768 / walk_length + 1;
  std::vector<std::string> texts(4 * static_cast<std::size_t>(threads));
  OutputFile file(path);
  progress.begin({"walking", "walks", walks.size()});
  for (std::uint64_t first = 0; first < walks.size(); first += chunk * texts.size()) {
    const std::uint64_t count = std::min(chunk * texts.size(), walks.size() - first);
    parallel_chunks(threads, count, chunk, [&](std::size_t begin, std::size_t end, int /*thread*/) {
      Sequences sequences;
      walks.sample(0, first + begin, first + end, sequences);
      std::string text = std::move(texts[begin / chunk]);
      for (std::size_t i = 0; i < sequences.size(); ++i) {
        for (const NodeId node : sequences[i]) (text += fields.text(node)) += ' ';
        text.back() = '\n';
      }
      texts[begin / chunk] = std::move(text);
    });
    for (std::string& text : texts) {
      file.write(text);
      text.clear();
    }
    progress.update(first + count);
  }
  file.commit();
}

// Of the options for reading a graph, only those on the layout of text apply to walks.
inline void check_walk_reading(const ReadOptions& options) {
  const auto given = describe_options(options);
  const auto defaults = describe_options<ReadOptions>();
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].value == defaults[i].value ||
        is_one_of(given[i].spec.name, "delimiter header comments skip_lines"))
      continue;
    throw InputError(given[i].spec.name, " applies to a graph, not to supplied walks");
  }
}

// Also reads gzip, "-" for standard input, and ids separated by tabs, commas or semicolons. Without
// a delimiter, the first that the file shows is taken.
inline Corpus read_walks(const std::string& path, const ReadOptions& options, Progress& progress) {
  check_walk_reading(options);
  char separator = options.delimiter ? parse_delimiter(*options.delimiter) : '\0';
  LineReader lines(path, progress);
  FieldSplitter splitter(separator != 0 ? separator : ' ');
  IdIndex index;
  Corpus corpus;
  std::vector<NodeId> walk;
  bool header = options.header.value_or(false);
  std::uint64_t first_line = 0;
  std::size_t first_ids = 0;  // of the first walk, or 0 once one of them has come again
  for (std::string_view line; lines.next(line);) {
    const std::string_view text = trimmed(line);
    if (std::cmp_less_equal(lines.number(), options.skip_lines) || text.empty() ||
        detail::is_walk_comment(text, options.comments) || std::exchange(header, false))
      continue;
    if (text.starts_with("```") ||
        (text.starts_with('[') && text.ends_with(']') && text.find(']') + 1 == text.size() &&
         text.find(',') != text.npos)) {
      lines.fail(
          "this is a printed list or a code fence; write the ids alone, separated by spaces");
    }
    if (separator == 0 && text.size() == 5 && text.starts_with("sep=")) {  // as Excel writes
      splitter = FieldSplitter(separator = text[4]);
      continue;
    }
    if (separator == 0) {
      separator = detail::walk_separator(line, lines);
      if (separator != 0) splitter = FieldSplitter(separator);
    }
    splitter.split(line);
    walk.clear();
    for (const std::string_view id : splitter.fields()) {
      if (id.empty()) lines.fail("an id is empty");
      if (id.size() > kMaxIdBytes)
        lines.fail("an id is longer than the limit of ", kMaxIdBytes, " bytes");
      walk.push_back(index.intern(id));
      if (walk.back() < first_ids) first_ids = 0;
    }
    if (first_line == 0 && !walk.empty()) {
      first_line = lines.number();
      first_ids = index.size();
    }
    corpus.add(walk);
  }
  if (!options.header && first_ids > 0 && detail::looks_like_header(index.ids(), first_ids)) {
    lines.fail_at(first_line,
                  "this line may name columns; set header=True, or header=False if it is a walk");
  }
  if (corpus.size() == 0) lines.fail("no line has a walk of two ids or more");
  corpus.finish(std::make_shared<Ids>(std::move(index).release()));
  return corpus;
}

}  // namespace netemb
