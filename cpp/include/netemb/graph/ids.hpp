// Node ids, by row. Every id is held as UTF-8 text, with a kind that lets Python restore its type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace netemb {

using NodeId = std::uint32_t;  // a row number
inline constexpr std::size_t kMaxNodes = 2'000'000'000;

enum class IdKind : std::uint8_t {
  kText = 0,
  kInteger = 1,  // decimal digits
  kLiteral = 2,  // a Python literal, such as (0, 1) or 2.5
};

struct Ids {
  std::string bytes;
  std::vector<std::uint64_t> offsets{0};  // id i is bytes[offsets[i], offsets[i + 1])
  std::vector<IdKind> kinds;
  std::vector<std::uint8_t> sides;  // 0 or 1 per id in a bipartite graph; otherwise empty

  std::size_t size() const { return kinds.size(); }

  std::string_view text(std::size_t i) const {
    return std::string_view(bytes).substr(offsets[i], offsets[i + 1] - offsets[i]);
  }

  // The id as files and the command line show it: "1:7" is node 7 of side 1.
  std::string label(std::size_t i) const {
    return (sides.empty() ? "" : sides[i] == 0 ? "0:" : "1:") + std::string(text(i));
  }

  void push_back(std::string_view id, IdKind kind = IdKind::kText) {
    bytes += id;
    offsets.push_back(bytes.size());
    kinds.push_back(kind);
  }
};

}  // namespace netemb
