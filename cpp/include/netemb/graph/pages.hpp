// Large vectors on huge pages, which spare random access most of its TLB misses.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace netemb {

// Makes room for `count` items in an empty vector.
template <class T>
void reserve_huge(std::vector<T>& items, std::size_t count) {
  items.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* first = items.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(kHugePage, kHugePage, first, bytes) != nullptr) {
    madvise(first, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

template <class T>
std::vector<T> huge_vector(std::size_t count) {
  std::vector<T> items;
  reserve_huge(items, count);
  items.resize(count);
  return items;
}

}  // namespace netemb
