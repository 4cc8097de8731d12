// What the name of a column says about it. Names are compared word by word, so that letter case,
// camelCase and punctuation do not matter: FromNodeId is "from node id".
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/io/numbers.hpp"

namespace netemb {

using Strings = std::vector<std::string>;

inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

// Whether `word` is one of the space-separated words of `list`.
inline bool is_one_of(std::string_view word, std::string_view list) {
  for (auto at = list.find(word); at != list.npos && !word.empty(); at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
      return word.find(' ') == word.npos;
    }
  }
  return false;
}

// In lower case. Text too long to be a name has none.
inline Strings words_of(std::string_view name) {
  enum Class : std::uint8_t { kOther, kDigit, kUpper, kLower };
  Strings words;
  if (name.size() > 64) return words;
  Class before = kOther;
  for (const char c : name) {
    const Class now = is_digit(c)                                 ? kDigit
                      : c >= 'A' && c <= 'Z'                      ? kUpper
                      : (c >= 'a' && c <= 'z') || (c & 0x80) != 0 ? kLower
                                                                  : kOther;
    if (now != kOther) {
      if (now != before && !(before == kUpper && now == kLower)) words.emplace_back();
      words.back() += now == kUpper ? static_cast<char>(c - 'A' + 'a') : c;
    }
    before = now;
  }
  return words;
}

inline bool has_word(const Strings& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, list); });
}

namespace vocabulary {

// Properties of an edge that are neither an end nor a weight.
inline constexpr std::string_view kProperties =
    "time timestamp ts date datetime year month day week created updated type label relation "
    "predicate interaction category class color colour direction directed sign layer";
inline constexpr std::string_view kKeys = "id ids uid idx index key no code";
inline constexpr std::string_view kStrengths =
    "w wt value val score count counts n num freq frequency strength rating similarity sim "
    "confidence correlation probability prob capacity amount volume flow plays";
inline constexpr std::string_view kDistances = "distance dist length cost pvalue rank km miles";

// Ends that are the same kind of thing as the other end.
inline constexpr std::string_view kRoles =
    "node nodes vertex entity name source target src dst from to parent child follower followee "
    "followed following friend neighbor neighbors neighbour neighbours sender receiver recipient "
    "caller callee citing cited reference buyer seller payer payee employee manager winner loser "
    "rater ratee mentor mentee other contact partner origin destination";

// Kinds of thing. Ends from two of these groups are seldom numbered together.
inline constexpr std::array<std::string_view, 7> kKinds = {
    "user customer person people author actor student member player patient account voter reader",
    "item product movie film book song track artist album game video page url business article "
    "paper post recipe document doc app",
    "group club course team project company event community venue board",
    "tag word term topic keyword genre skill hashtag ingredient",
    "gene protein",
    "drug compound chemical",
    "disease phenotype symptom",
};

struct EndWords {
  std::string_view source;
  std::string_view target;
};

// In order of trust. The first kSpelledEnds are words; the rest are marks, as in node1 and node2.
inline constexpr std::size_t kSpelledEnds = 5;
inline constexpr std::array<EndWords, 10> kEnds = {{
    {"source src origin", "target tgt trg dst dest destination"},
    {"from", "to"},
    {"start", "end"},
    {"head", "tail"},
    {"subject", "object"},
    {"1", "2"},
    {"0", "1"},
    {"a", "b"},
    {"u", "v"},
    {"i", "j"},
}};

}  // namespace vocabulary

inline std::optional<std::size_t> kind_of(const Strings& words) {
  for (std::size_t kind = 0; kind < vocabulary::kKinds.size(); ++kind) {
    if (has_word(words, vocabulary::kKinds[kind])) return kind;
  }
  return {};
}

// Whether the name is one that people give to a column of nodes: user, cited_paper, station_id.
inline bool names_nodes(std::string_view name) {
  const Strings words = words_of(name);
  if (words.empty() || std::ranges::any_of(name, is_digit)) return false;
  return words.back() == "id" || std::ranges::all_of(words, [](const std::string& word) {
           return is_one_of(word, vocabulary::kRoles) || kind_of({word});
         });
}

struct NamedEnds {
  std::size_t source;
  std::size_t target;
  bool spelled;  // source and target, rather than node1 and node2
};

// The two columns whose names differ only in a word for each end, such as from_id and to_id.
inline std::optional<NamedEnds> find_named_ends(const Strings& names) {
  constexpr std::size_t kMostColumns = 256;
  std::vector<Strings> words;
  for (std::size_t i = 0; i < std::min(names.size(), kMostColumns); ++i) {
    Strings name = is_number(names[i]) ? Strings() : words_of(names[i]);
    words.push_back(has_word(name, vocabulary::kProperties) ? Strings() : std::move(name));
  }
  for (std::size_t rank = 0; rank < vocabulary::kEnds.size(); ++rank) {
    const vocabulary::EndWords& ends = vocabulary::kEnds[rank];
    for (std::size_t source = 0; source < words.size(); ++source) {
      if (!has_word(words[source], ends.source)) continue;
      for (std::size_t target = 0; target < words.size(); ++target) {
        const Strings& first = words[source];
        const Strings& second = words[target];
        if (first.size() != second.size()) continue;
        const auto [a, b] = std::ranges::mismatch(first, second);
        if (a != first.end() && is_one_of(*a, ends.source) && is_one_of(*b, ends.target) &&
            std::equal(a + 1, first.end(), b + 1)) {
          return NamedEnds{source, target, rank < vocabulary::kSpelledEnds};
        }
      }
    }
  }
  return {};
}

// user_id and item_id do; buyer and seller, or user_id and friend_id, do not.
inline bool name_two_kinds(std::string_view source, std::string_view target) {
  Strings first = words_of(source);
  Strings second = words_of(target);
  if (kind_of(first) && kind_of(second)) return kind_of(first) != kind_of(second);
  for (Strings* words : {&first, &second}) {
    if (words->size() < 2 || words->back() != "id" || has_word(*words, vocabulary::kRoles)) {
      return false;
    }
    words->pop_back();
  }
  return std::ranges::find_first_of(first, second) == first.end() &&
         !find_named_ends({std::string(source), std::string(target)});
}

// How surely a name means a weight, surest first.
enum class WeightName : std::uint8_t {
  kWeight,
  kSomeWeight,  // edge_weight, combined_score
  kStrength,
  kUnfamiliar,
  kDistance,  // larger means less alike, so it is not used unasked
  kNever,
};

inline WeightName weight_name(std::string_view name) {
  const Strings words = words_of(name);
  if (has_word(words, "weight weights")) {
    return words.size() == 1 ? WeightName::kWeight : WeightName::kSomeWeight;
  }
  if (words == Strings{"combined", "score"}) return WeightName::kSomeWeight;
  if (has_word(words, vocabulary::kDistances) || words == Strings{"p", "value"}) {
    return WeightName::kDistance;
  }
  if (words.empty() || is_one_of(words.back(), vocabulary::kKeys)) return WeightName::kNever;
  if (is_one_of(words.back(), vocabulary::kStrengths)) return WeightName::kStrength;
  if (has_word(words, vocabulary::kProperties) || has_word(words, "unnamed start end")) {
    return WeightName::kNever;
  }
  return has_word(words, vocabulary::kStrengths) ? WeightName::kStrength : WeightName::kUnfamiliar;
}

}  // namespace netemb
