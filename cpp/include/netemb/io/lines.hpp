// The lines of a UTF-8 text file, whether they end in LF, CRLF or CR.
//
//   LineReader lines(path, progress);
//   for (std::string_view line; lines.next(line);) {
//     if (line.empty()) lines.fail("the line is empty");  // "path:7: the line is empty"
//   }
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/io/byte_source.hpp"

namespace netemb {

inline constexpr std::size_t kMaxLineBytes = std::size_t{64} << 20;

// Well-formed UTF-8 (RFC 3629) without null bytes.
inline bool is_utf8_text(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[i++]);
    if (lead > 0 && lead < 0x80) continue;
    const std::size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    if (lead < 0xC2 || lead > 0xF4 || more > text.size() - i) return false;
    std::uint32_t code = lead & (0x3F >> more);
    for (const char next : text.substr(i, more)) {
      if ((next & 0xC0) != 0x80) return false;
      code = code << 6 | (next & 0x3F);
    }
    const bool overlong = code < (more == 3 ? 0x10000U : more == 2 ? 0x800U : 0x80U);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
    i += more;
  }
  return true;
}

// Users' text in quotes, cut short for a message.
inline std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return concat('\'', shown, size < text.size() ? "...'" : "'");
}

// An error that already says where it is.
struct LineError : InputError {
  using InputError::InputError;
};

class LineReader {
 public:
  LineReader(const std::string& path, Progress& progress) : source_(path), progress_(progress) {
    progress_.begin({"reading", "bytes", source_.size()});
  }

  // The next line, without its ending or a byte-order mark. It is valid until the next call.
  bool next(std::string_view& line) {
    std::size_t length = line_length();
    // A CR at the end of the buffer may be half of a CRLF.
    while (!exhausted_ && length + 1 >= rest_.size()) {
      refill();
      length = line_length();
    }
    if (rest_.empty()) return false;
    line = rest_.substr(0, length);
    const bool crlf =
        length + 1 < rest_.size() && rest_[length] == '\r' && rest_[length + 1] == '\n';
    rest_.remove_prefix(std::min(length + (crlf ? 2 : 1), rest_.size()));
    ++number_;
    if (!ascii_) {
      if (!is_utf8_text(line)) fail("this is not UTF-8 text; save the file as UTF-8");
      if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    }
    return true;
  }

  const std::string& name() const { return source_.name(); }

  // Of the line last returned, from 1.
  std::uint64_t number() const { return number_; }

  template <class... Parts>
  [[noreturn]] void fail_at(std::uint64_t line, const Parts&... parts) const {
    throw LineError(name(), ':', std::max<std::uint64_t>(line, 1), ": ", parts...);
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(number_, parts...);
  }

 private:
  std::size_t line_length() const {
    if (!has_cr_) return std::min(rest_.find('\n'), rest_.size());
    return std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) -
           rest_.begin();
  }

  // Moves the unfinished line to the front and reads on. One vectorised pass tells whether the
  // lines in the buffer need the slower searches and checks.
  void refill() {
    const std::size_t kept = rest_.size();
    if (kept > kMaxLineBytes) {
      fail_at(number_ + 1, "the line is longer than the limit of ", kMaxLineBytes >> 20, " MiB");
    }
    if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
    if (2 * kept > buffer_.size()) buffer_.resize(std::min(2 * kept, kMaxLineBytes + 2));
    std::size_t count = 0;
    try {
      count = source_.read(buffer_.data() + kept, buffer_.size() - kept);
    } catch (const GzipError& error) {
      fail_at(number_ + 1, error.what());
    }
    exhausted_ = count == 0;
    rest_ = {buffer_.data(), kept + count};
    std::uint8_t unusual = 0;
    std::uint8_t returns = 0;
    for (const char c : rest_) {
      unusual |= static_cast<std::uint8_t>(static_cast<std::int8_t>(c) <= 0);
      returns |= static_cast<std::uint8_t>(c == '\r');
    }
    ascii_ = unusual == 0;
    has_cr_ = returns != 0;
    progress_.update(source_.position());
  }

  ByteSource source_;
  Progress& progress_;
  std::vector<char> buffer_ = std::vector<char>(1 << 17);
  std::string_view rest_;  // the part of the buffer not yet returned
  std::uint64_t number_ = 0;
  bool exhausted_ = false;
  bool ascii_ = true;
  bool has_cr_ = false;
};

}  // namespace netemb
