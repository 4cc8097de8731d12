// Reads word2vec's two forms. Both open with the line "COUNT DIM". In text, each further line is an
// id and its numbers. In binary, each record is an id, a space, DIM little-endian floats and, from
// some writers, a line feed.
//
// Nothing marks which form a file has, so `is_word2vec_binary` judges by its first bytes. Both
// readers are strict about counts, so that a wrong judgement ends in an error.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/io/byte_source.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb {

inline constexpr std::size_t kMaxWord2vecDim = 1'000'000;

namespace detail {

template <class Number>
bool parse_whole(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// Rounds what float cannot hold to zero or infinity.
inline std::optional<float> parse_component(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (float value = 0; parse_whole(text, value)) return value;
  double wide = 0;
  if (!parse_whole(text, wide)) return std::nullopt;
  return std::abs(wide) < 1 ? static_cast<float>(wide) : std::numeric_limits<float>::infinity();
}

struct Word2vecHeader {
  std::uint64_t count = 0;
  std::uint64_t dim = 0;
};

inline std::optional<Word2vecHeader> parse_word2vec_header(std::string_view line) {
  FieldSplitter splitter(' ', false);
  splitter.split(line);
  const Fields fields = splitter.fields();
  Word2vecHeader header;
  const bool valid = fields.size() == 2 && parse_whole(fields[0], header.count) &&
                     parse_whole(fields[1], header.dim);
  return valid ? std::optional(header) : std::nullopt;
}

// Takes the first line off `text`.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.empty() ? 0 : text.starts_with("\r\n") ? 2 : 1);
  return line;
}

inline bool starts_with_text_records(std::string_view body, std::size_t dim) {
  constexpr int kEnough = 4;
  const auto is_number = [](std::string_view text) { return parse_component(text).has_value(); };
  FieldSplitter splitter(' ', false);
  for (int seen = 0; seen < kEnough && !body.empty();) {
    splitter.split(take_line(body));
    const Fields fields = splitter.fields();
    if (fields.empty()) continue;
    if (fields.size() - 1 != dim || !std::ranges::all_of(fields.subspan(1), is_number))
      return false;
    ++seen;
  }
  return true;
}

// Collects the records of either form. Its errors give the cause, for the reader to say where.
class VectorCollector {
 public:
  VectorCollector(Word2vecHeader header, std::uint64_t file_bytes) {
    if (header.count == 0 || header.count > kMaxNodes || header.dim == 0 ||
        header.dim > kMaxWord2vecDim) {
      throw InputError("the header announces ", header.count, " vectors of ", header.dim,
                       "; the limits are 1 to ", kMaxNodes, " vectors of 1 to ", kMaxWord2vecDim);
    }
    constexpr std::uint64_t kBestGzipRatio = 1032;
    if (header.count * header.dim / kBestGzipRatio > file_bytes) {
      throw InputError("the file is too short for the ", header.count, " vectors of ", header.dim,
                       " that its header announces");
    }
    vectors_ = Matrix(header.count, header.dim);
  }

  std::size_t size() const { return index_.size(); }
  std::size_t dim() const { return vectors_.cols(); }

  // fill(row) writes the vector.
  template <class Fill>
  void add(std::string_view id, const Fill& fill) {
    const std::size_t row = size();
    if (row == vectors_.rows()) {
      throw InputError("there is more than the ", row, " vectors that the header announces");
    }
    if (index_.intern(id) != row) throw InputError("the id ", excerpt(id), " appears twice");
    fill(vectors_[row]);
    if (!std::ranges::all_of(vectors_[row], [](float value) { return std::isfinite(value); })) {
      throw InputError("the vector of ", excerpt(id), " has a value that is not a finite float");
    }
  }

  Embedding finish() && {
    if (size() < vectors_.rows()) {
      throw InputError("the file ends after ", size(), " of the ", vectors_.rows(),
                       " vectors that its header announces");
    }
    return {std::make_shared<Ids>(std::move(index_).release()), std::move(vectors_), "{}", {}};
  }

 private:
  IdIndex index_;
  Matrix vectors_;
};

inline void parse_vector(Fields numbers, std::span<float> row) {
  if (numbers.size() != row.size()) {
    throw InputError("expected an id without spaces and ", row.size(),
                     " numbers, as the header says, but ", numbers.size(), " fields follow the id");
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::optional<float> value = parse_component(numbers[i]);
    if (!value) throw InputError(excerpt(numbers[i]), " is not a number such as -0.25 or 1e-3");
    row[i] = *value;
  }
}

// Looks ahead in a file.
class ByteWindow {
 public:
  ByteWindow(const std::string& path, Progress& progress) : source_(path), progress_(progress) {
    progress_.begin({"reading", "bytes", source_.size()});
  }

  // The next `count` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t count) {
    while (buffer_.size() - at_ < count && !exhausted_) {
      constexpr std::size_t kStep = std::size_t{1} << 18;
      buffer_.erase(0, std::exchange(at_, 0));
      const std::size_t kept = buffer_.size();
      buffer_.resize(kept + kStep);
      buffer_.resize(kept + source_.read(buffer_.data() + kept, kStep));
      exhausted_ = buffer_.size() == kept;
      progress_.update(source_.position());
    }
    return std::string_view(buffer_).substr(at_, count);
  }

  void skip(std::size_t count) { at_ += count; }

 private:
  ByteSource source_;
  Progress& progress_;
  std::string buffer_;
  std::size_t at_ = 0;
  bool exhausted_ = false;
};

inline constexpr const char* kNoHeader =
    "this is neither a netemb model nor word2vec vectors, whose first line is the number of "
    "vectors and their dimension, as in '34 128'";

}  // namespace detail

// Whether a file that starts with `head` is binary: it has the header, its first records are not
// text, and it holds bytes that text does not. A handful of floats can pass for text by chance, and
// there the ending .bin decides.
inline bool is_word2vec_binary(std::string_view head, std::string_view path) {
  const auto header = detail::parse_word2vec_header(detail::take_line(head));
  if (!header || detail::starts_with_text_records(head, header->dim)) return false;
  constexpr std::size_t kHandful = 8;
  if (header->count * header->dim <= kHandful && path.ends_with(".bin")) return true;
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
  if (std::ranges::any_of(head, is_control)) return true;
  // A long `head` may have been cut within a character.
  constexpr std::size_t kLong = 4096;
  if (head.size() > kLong) head = head.substr(0, head.rfind(' '));
  return !is_utf8_text(head);
}

inline Embedding read_word2vec_text(const std::string& path, Progress& progress) {
  LineReader lines(path, progress);
  const auto next = [&](std::string_view& line) {
    while (lines.next(line)) {
      if (!trimmed(line).empty()) return true;
    }
    return false;
  };
  std::string_view line;
  if (!next(line)) lines.fail("the file is empty");
  const auto header = detail::parse_word2vec_header(line);
  if (!header) lines.fail(detail::kNoHeader);
  try {
    detail::VectorCollector collector(*header, std::filesystem::file_size(path));
    FieldSplitter splitter(' ', false);
    while (next(line)) {
      splitter.split(line);
      const Fields fields = splitter.fields();
      collector.add(fields[0],
                    [&](std::span<float> row) { detail::parse_vector(fields.subspan(1), row); });
    }
    return std::move(collector).finish();
  } catch (const LineError&) {
    throw;
  } catch (const InputError& error) {
    lines.fail(error.what());
  }
}

inline Embedding read_word2vec_binary(const std::string& path, Progress& progress) {
  detail::ByteWindow bytes(path, progress);
  const auto skip_line_ends = [&] {
    while (bytes.peek(1) == "\n" || bytes.peek(1) == "\r") bytes.skip(1);
    return !bytes.peek(1).empty();
  };
  std::size_t record = 1;
  try {
    std::string_view head = bytes.peek(kMaxIdBytes);
    const std::string_view first_line = detail::take_line(head);
    const auto header = detail::parse_word2vec_header(first_line);
    if (!header) throw InputError(detail::kNoHeader);
    bytes.skip(first_line.size());
    detail::VectorCollector collector(*header, std::filesystem::file_size(path));
    const std::size_t row_bytes = collector.dim() * sizeof(float);
    for (; skip_line_ends(); ++record) {
      const std::string_view rest = bytes.peek(kMaxIdBytes + 1 + row_bytes);
      const std::string_view id = rest.substr(0, rest.find(' '));
      if (id.empty() || id.find_first_of("\t\r\n") != std::string_view::npos || !is_utf8_text(id)) {
        throw InputError("its id is not UTF-8 text without white space");
      }
      check_id_length(id.size());
      collector.add(id, [&](std::span<float> row) {
        if (rest.size() < id.size() + 1 + row_bytes) throw InputError("the file is truncated");
        std::memcpy(row.data(), rest.data() + id.size() + 1, row_bytes);
      });
      bytes.skip(id.size() + 1 + row_bytes);
    }
    return std::move(collector).finish();
  } catch (const InputError& error) {
    throw InputError(path, ": record ", record, " of word2vec binary: ", error.what());
  }
}

}  // namespace netemb
