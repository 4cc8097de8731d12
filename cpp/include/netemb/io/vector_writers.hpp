// Writes vectors in the formats of other tools: word2vec text and binary, CSV, TSV and NumPy.
// Floats are written in the fewest digits that read back to the same bits. Whether a format can
// hold the ids is export.hpp's to check.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/io/output_file.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb {
namespace detail {

// Writes what append_row(row, text) adds for each row. Threads format a block each, and the blocks
// go out in order.
template <class AppendRow>
void write_rows(OutputFile& file, const Matrix& vectors, int threads, Progress& progress,
                const AppendRow& append_row) {
  constexpr std::size_t kBlockValues = std::size_t{1} << 16;
  constexpr std::size_t kBlocksPerThread = 4;
  const std::size_t block_rows = kBlockValues / (vectors.cols() + 1) + 1;
  std::vector<std::string> blocks(kBlocksPerThread * threads);
  progress.begin({"writing", "vectors", vectors.rows()});
  for (std::size_t first = 0; first < vectors.rows(); first += block_rows * blocks.size()) {
    const std::size_t count = std::min(block_rows * blocks.size(), vectors.rows() - first);
    parallel_chunks(threads, count, block_rows, [&](std::size_t begin, std::size_t end, int) {
      std::string text = std::move(blocks[begin / block_rows]);  // off its neighbours' cache line
      for (std::size_t i = begin; i < end; ++i) append_row(first + i, text);
      blocks[begin / block_rows] = std::move(text);
    });
    for (std::string& block : blocks) {
      file.write(block);
      block.clear();
    }
    progress.update(first + count);
  }
}

// Each value after a separator, then the end of the line.
inline void append_numbers(std::span<const float> values, char separator, std::string& text) {
  constexpr std::size_t kLongest = sizeof "-1.23456789e-38";  // with the separator
  const std::size_t start = text.size();
  text.resize(start + values.size() * kLongest + 1);
  char* next = text.data() + start;
  for (const float value : values) {
    *next = separator;
    next = std::to_chars(next + 1, next + kLongest, value).ptr;
  }
  *next++ = '\n';
  text.resize(next - text.data());
}

inline void append_raw(std::span<const float> values, std::string& text) {
  text.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

// Whether a spreadsheet would evaluate `cell`, once any leading apostrophes are gone. A signed
// number is harmless.
inline bool looks_like_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of('\'');
  if (first == std::string_view::npos) return false;
  cell.remove_prefix(first);
  if (cell[0] != '+' && cell[0] != '-') {
    return std::string_view("=@\t\r").find(cell[0]) != std::string_view::npos;
  }
  cell.remove_prefix(1);
  if (cell.find_first_of(".0123456789") != 0) return true;
  double number = 0;
  return std::from_chars(cell.data(), cell.data() + cell.size(), number).ptr !=
         cell.data() + cell.size();
}

inline std::string quoted_field(std::string_view field) {
  std::string text = "\"";
  for (const char c : field) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

// An id as a cell: quoted as in RFC 4180, and with an apostrophe before a formula. Semicolons and
// tabs are quoted too, since spreadsheets may split on them.
inline void append_cell(std::string id, char separator, std::string& text) {
  if (looks_like_formula(id)) id.insert(0, 1, '\'');
  if (id.find(separator) == std::string::npos &&
      id.find_first_of("\";\t\r\n") == std::string::npos) {
    text += id;
    return;
  }
  text += quoted_field(id);
}

}  // namespace detail

inline void write_word2vec(OutputFile& file, const Embedding& embedding, bool binary, int threads,
                           Progress& progress) {
  const Matrix& vectors = embedding.vectors;
  file.write(concat(vectors.rows(), ' ', vectors.cols(), '\n'));
  detail::write_rows(file, vectors, threads, progress, [&](std::size_t row, std::string& text) {
    text += embedding.ids->label(row);
    if (binary) {
      text += ' ';
      detail::append_raw(vectors[row], text);
      text += '\n';
    } else {
      detail::append_numbers(vectors[row], ' ', text);
    }
  });
}

// A header "id,v0,v1,...", then a line per node.
inline void write_table(OutputFile& file, const Embedding& embedding, char separator, int threads,
                        Progress& progress) {
  const Matrix& vectors = embedding.vectors;
  file.write("id");
  for (std::size_t col = 0; col < vectors.cols(); ++col) file.write(concat(separator, 'v', col));
  file.write("\n");
  detail::write_rows(file, vectors, threads, progress, [&](std::size_t row, std::string& text) {
    detail::append_cell(embedding.ids->label(row), separator, text);
    detail::append_numbers(vectors[row], separator, text);
  });
}

// NumPy's format, version 1.0.
inline void write_npy(OutputFile& file, const Matrix& vectors, Progress& progress) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  std::string header = concat("{'descr': '<f4', 'fortran_order': False, 'shape': (", vectors.rows(),
                              ", ", vectors.cols(), "), }");
  while ((kMagic.size() + sizeof(std::uint16_t) + header.size() + 1) % 64 != 0) header += ' ';
  header += '\n';
  const auto length = static_cast<std::uint16_t>(header.size());
  file.write(kMagic);
  file.write(&length, sizeof length);
  file.write(header);
  detail::write_rows(file, vectors, 1, progress, [&](std::size_t row, std::string& text) {
    detail::append_raw(vectors[row], text);
  });
}

// One label per line.
inline void write_labels(OutputFile& file, const Ids& ids) {
  for (std::size_t row = 0; row < ids.size(); ++row) file.write(ids.label(row) + '\n');
}

}  // namespace netemb
