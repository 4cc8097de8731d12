// Interning: numbers ids in order of first appearance.
//
// An open-addressing table of 16-byte slots. An id of up to 11 bytes is packed into its slot, so
// finding it costs one cache miss; a longer one costs a second, to compare its bytes. A caller with
// many ids hides the misses: it makes a batch of keys, prefetches them, and then interns them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/graph/pages.hpp"

namespace netemb {

inline constexpr std::size_t kMaxIdBytes = 65'535;

inline void check_id_length(std::size_t bytes) {
  if (bytes > kMaxIdBytes)
    throw InputError("an id of ", bytes, " bytes; the limit is ", kMaxIdBytes);
}

// For an input that merely declares its size, before anything of that size is made.
inline void check_node_count(std::uint64_t nodes) {
  if (nodes > kMaxNodes) throw InputError(nodes, " nodes; the limit is ", kMaxNodes);
  constexpr double kBytesPerNode = 64;  // its id and offsets, while they grow
  require_memory(kBytesPerNode * nodes, concat("a graph of ", nodes, " nodes"), "check its size");
}

// What the table needs to know of an id besides its bytes. Ids that differ in kind or side differ.
class IdKey {
 public:
  IdKey() = default;

  explicit IdKey(std::string_view id, IdKind kind = IdKind::kText, int side = 0) {
    const std::size_t size = id.size();
    const auto byte = [&](std::size_t i) -> std::uint32_t {
      return static_cast<std::uint8_t>(id[i]);
    };
    std::uint32_t extra = 0;
    if (size > kPacked) {
      word_ = std::hash<std::string_view>{}(id);
      extra = word_ & 0xFFFFFFU;
    } else if (size >= 8) {
      word_ = load<std::uint64_t>(id, 0);
      extra = byte(size - 3) | byte(size - 2) << 8 | byte(size - 1) << 16;
    } else if (size >= 4) {
      word_ = load<std::uint32_t>(id, 0) | load<std::uint32_t>(id, size - 4) << 32;
    } else if (size > 0) {
      word_ = byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
    }
    tag_ = extra << 8 | kUsed | side << 6 | static_cast<std::uint32_t>(kind) << 4 |
           (size > kPacked ? kLong : size);
    std::uint64_t mixed = (word_ ^ word_ >> 32) * 0x9E3779B97F4A7C15U + tag_;
    mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
    hash_ = mixed >> 32;
  }

  bool is_long() const { return (tag_ & kLong) == kLong; }
  IdKind kind() const { return static_cast<IdKind>(tag_ >> 4 & 3); }
  int side() const { return static_cast<int>(tag_ >> 6 & 1); }

 private:
  friend class IdIndex;

  static constexpr std::size_t kPacked = 11;
  static constexpr std::uint32_t kLong = 15;
  static constexpr std::uint32_t kUsed = 128;

  template <class Word>
  static std::uint64_t load(std::string_view id, std::size_t at) {
    Word word;
    std::memcpy(&word, id.data() + at, sizeof word);
    return word;
  }

  std::uint64_t word_ = 0;  // a short id's first bytes, or a long one's hash
  std::uint32_t tag_ = 0;   // 3 more bytes of either; then used, side, kind and length
  std::uint32_t hash_ = 0;
};

class IdIndex {
 public:
  explicit IdIndex(bool bipartite = false) : bipartite_(bipartite), slots_(kFirstSlots) {}

  // Indexes ids that already have rows. Of equal ids, the first is found.
  explicit IdIndex(Ids ids) : ids_(std::move(ids)), bipartite_(!ids_.sides.empty()) {
    for (std::size_t row = 0; row < size(); ++row) check_id_length(ids_.text(row).size());
    rebuild();
  }

  std::size_t size() const { return ids_.size(); }
  const Ids& ids() const { return ids_; }

  // Ends the index and frees its table.
  Ids release() && {
    std::vector<Slot>().swap(slots_);
    return std::move(ids_);
  }

  std::optional<NodeId> find(std::string_view id, IdKind kind = IdKind::kText, int side = 0) const {
    const Slot& slot = slots_[locate(IdKey(id, kind, side), id)];
    return slot.tag != 0 ? std::optional(slot.row) : std::nullopt;
  }

  // The id's row, which is new if the id is.
  NodeId intern(std::string_view id, IdKind kind = IdKind::kText, int side = 0) {
    return intern(IdKey(id, kind, side), id);
  }

  NodeId intern(const IdKey& key, std::string_view id) {
    Slot& slot = slots_[locate(key, id)];
    return slot.tag != 0 ? slot.row : append(slot, key, id);
  }

  // Inlined by force: GCC drops calls to a function that only prefetches.
  [[gnu::always_inline]] void prefetch_slot(const IdKey& key) const {
    __builtin_prefetch(&slots_[home(key)]);
    __builtin_prefetch(&slots_[(home(key) + 2) & (slots_.size() - 1)]);  // probes may go on
  }

  // The second step for a long id, once its slot has arrived.
  [[gnu::always_inline]] void prefetch_bytes(const IdKey& key) const {
    if (!key.is_long()) return;
    std::size_t at = home(key);
    while (slots_[at].tag != key.tag_ && slots_[at].tag != 0) at = (at + 1) & (slots_.size() - 1);
    const std::string_view id = text(slots_[at]);
    __builtin_prefetch(id.data());
    __builtin_prefetch(id.data() + id.size());
  }

 private:
  struct Slot {
    std::uint64_t word;  // the key's, or for a long id its offset << 16 | its length
    std::uint32_t tag;   // the key's; 0 in a free slot
    NodeId row;
  };

  static constexpr std::size_t kFirstSlots = 1024;

  std::size_t home(const IdKey& key) const { return key.hash_ & (slots_.size() - 1); }

  // The slot that holds the id, or the free one where it belongs.
  std::size_t locate(const IdKey& key, std::string_view id) const {
    for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.tag == key.tag_ && (key.is_long() ? text(slot) == id : slot.word == key.word_)) {
        return at;
      }
      if (slot.tag == 0) return at;
    }
  }

  std::string_view text(const Slot& slot) const {
    return {ids_.bytes.data() + (slot.word >> 16), slot.word & kMaxIdBytes};
  }

  Slot slot_for(const IdKey& key, NodeId row) const {
    return {key.is_long() ? ids_.offsets[row] << 16 | ids_.text(row).size() : key.word_, key.tag_,
            row};
  }

  NodeId append(Slot& slot, const IdKey& key, std::string_view id) {
    check_id_length(id.size());
    if (size() == kMaxNodes) check_node_count(size() + 1);
    const auto row = static_cast<NodeId>(size());
    ids_.push_back(id, key.kind());
    if (bipartite_) ids_.sides.push_back(key.side());
    slot = slot_for(key, row);
    if (2 * size() > slots_.size()) rebuild();
    return row;
  }

  // Refills the table from the ids, so that the old table and the new are never held together.
  void rebuild() {
    std::size_t count = kFirstSlots;
    while (count < 2 * size()) count *= 2;
    std::vector<Slot>().swap(slots_);
    slots_ = huge_vector<Slot>(count);
    const auto key_of = [&](std::size_t row) {
      return IdKey(ids_.text(row), ids_.kinds[row], bipartite_ ? ids_.sides[row] : 0);
    };
    constexpr std::size_t kAhead = 16;
    for (std::size_t row = 0; row < size(); ++row) {
      if (row + kAhead < size()) prefetch_slot(key_of(row + kAhead));
      const IdKey key = key_of(row);
      Slot& slot = slots_[locate(key, ids_.text(row))];
      if (slot.tag == 0) slot = slot_for(key, row);
    }
  }

  Ids ids_;
  bool bipartite_;
  std::vector<Slot> slots_;  // a power of two, at most half of them used
};

}  // namespace netemb
