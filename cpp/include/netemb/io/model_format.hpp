// What the writer and the reader of model files agree on. The layout is that of safetensors:
//
//   8 bytes   the length of the header, little-endian
//   header    JSON, padded with spaces so that the data starts on a multiple of 64 bytes
//   data      the tensors, row-major, without gaps: F32, then F64, then the integers
//
// F32 comes first so that it is aligned in a mapped file. The last tensor is the CRC-32 of every
// byte before it; coming last, it covers the header and can be written to a pipe.
#pragma once

#include <zlib.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace netemb::model_format {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

inline constexpr int kVersion = 1;
inline constexpr std::size_t kAlignment = 64;
inline constexpr std::size_t kMaxHeaderBytes = 100'000'000;  // as in safetensors

inline constexpr const char* kMetadata = "__metadata__";
inline constexpr const char* kVersionKey = "netemb_format";
inline constexpr const char* kChecksum = "checksum";

struct ElementType {
  std::string_view name;
  std::size_t bytes;
};

// In the order in which their tensors are stored.
inline constexpr std::array<ElementType, 7> kElementTypes{
    {{"F32", 4}, {"F64", 8}, {"I64", 8}, {"U64", 8}, {"I32", 4}, {"U32", 4}, {"U8", 1}}};

// The index of T in kElementTypes. Characters and one-byte enums are stored as U8.
template <class T>
constexpr std::size_t element_type() {
  if constexpr (std::is_same_v<T, float>) {
    return 0;
  } else if constexpr (std::is_same_v<T, double>) {
    return 1;
  } else if constexpr (sizeof(T) == 1) {
    return 6;
  } else {
    static_assert(std::is_integral_v<T> && (sizeof(T) == 8 || sizeof(T) == 4));
    return (sizeof(T) == 8 ? 2 : 4) + (std::is_signed_v<T> ? 0 : 1);
  }
}

// Continues a CRC-32, which starts at 0.
inline std::uint32_t checksum(std::uint32_t so_far, std::string_view bytes) {
  if (bytes.empty()) return so_far;  // zlib would start afresh on a null pointer
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Whether a file that starts with `head` is meant to be in this layout.
inline bool has_signature(std::string_view head) {
  return head.size() > 8 && head.substr(4, 4) == std::string_view("\0\0\0\0", 4) && head[8] == '{';
}

}  // namespace netemb::model_format
