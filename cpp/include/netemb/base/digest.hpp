// A checksum of arrays, by which a checkpoint recognises its input.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <ranges>

namespace netemb {

struct Digest {
  template <std::ranges::contiguous_range Values>
  void add(const Values& values) {
    const std::uint64_t bytes =
        std::ranges::size(values) * sizeof(std::ranges::range_value_t<Values>);
    value = crc32_z(value, reinterpret_cast<const Bytef*>(&bytes), sizeof bytes);
    if (bytes > 0)
      value = crc32_z(value, reinterpret_cast<const Bytef*>(std::ranges::data(values)), bytes);
  }

  std::uint32_t value = 0;
};

}  // namespace netemb
