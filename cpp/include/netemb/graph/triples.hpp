// A knowledge graph as it was given: its entities, its relations, and the triples between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/graph/summary.hpp"

namespace netemb {

struct Triple {
  NodeId head;
  NodeId relation;
  NodeId tail;

  auto operator<=>(const Triple&) const = default;
};

struct Triples {
  std::shared_ptr<const Ids> entities;  // in order of first appearance, like the relations
  std::shared_ptr<const Ids> relations;
  std::vector<Triple> rows;  // in the order given, repeats included
  bool typed = false;        // the ids came from Python, where 7 is not "7"
  std::string notes;         // for the summary
};

inline std::string summary(const Triples& triples) {
  const std::size_t entities = triples.entities->size();
  return concat(counted(triples.rows.size(), "triple"), ", ", entities,
                entities == 1 ? " entity, " : " entities, ",
                counted(triples.relations->size(), "relation"), triples.notes.empty() ? "" : "; ",
                triples.notes);
}

// The row of an id that a model does not have.
inline constexpr NodeId kUnseen = std::numeric_limits<NodeId>::max();

inline bool is_seen(const Triple& triple) {
  return triple.head != kUnseen && triple.relation != kUnseen && triple.tail != kUnseen;
}

// The row in `index` of the id with this text, whatever its kind.
inline NodeId find_by_text(const IdIndex& index, std::string_view text) {
  for (const IdKind kind : {IdKind::kText, IdKind::kInteger, IdKind::kLiteral}) {
    if (const auto row = index.find(text, kind)) return *row;
  }
  return kUnseen;
}

// The row in `known` of each of `ids`.
inline std::vector<NodeId> match_ids(const Ids& ids, bool typed, const Ids& known) {
  const IdIndex index(known);
  std::vector<NodeId> rows(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    rows[i] = find_by_text(index, ids.text(i));
    if (typed && rows[i] != kUnseen && known.kinds[rows[i]] != ids.kinds[i]) {
      throw InputError("the id ", ids.text(i), " and the one in the training triples match only ",
                       "as text; convert all ids to one type (those read from a file are str)");
    }
  }
  return rows;
}

// The triples in the numbering of other ids, with kUnseen where those lack one.
inline std::vector<Triple> renumbered(const Triples& triples, const Ids& entities,
                                      const Ids& relations) {
  const auto entity = match_ids(*triples.entities, triples.typed, entities);
  const auto relation = match_ids(*triples.relations, triples.typed, relations);
  std::vector<Triple> rows = triples.rows;
  for (Triple& row : rows) row = {entity[row.head], relation[row.relation], entity[row.tail]};
  return rows;
}

}  // namespace netemb
