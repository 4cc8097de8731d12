// Finding the ids of one table in another.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/graph/ids.hpp"

namespace netemb {

using MatchedRows = std::vector<std::optional<NodeId>>;

// For each row of `ids`, its row in `model`, if any. Text, which is all that a file holds, finds
// an id of any type that it spells; but 7 is refused where the model has "7".
inline MatchedRows match_rows(const Ids& ids, const Ids& model) {
  const IdIndex index(model);
  MatchedRows rows(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const int side = ids.sides.empty() ? 0 : ids.sides[row];
    // Exported vectors of a bipartite graph carry the side in their ids.
    if (model.sides.empty() && !ids.sides.empty()) {
      rows[row] = index.find(ids.label(row));
      continue;
    }
    rows[row] = index.find(ids.text(row), ids.kinds[row], side);
    for (const IdKind kind : {IdKind::kText, IdKind::kInteger, IdKind::kLiteral}) {
      if (rows[row] || kind == ids.kinds[row]) continue;
      rows[row] = index.find(ids.text(row), kind, side);
      if (!rows[row] || ids.kinds[row] == IdKind::kText) continue;
      throw InputError("the id ", ids.text(row),
                       " of the vectors and of the input match only as text; ",
                       "convert the input's ids with str");
    }
  }
  return rows;
}

// The same, where no match at all is a mistake.
inline MatchedRows match_some_rows(const Ids& ids, const Ids& model, std::string_view what) {
  MatchedRows rows = match_rows(ids, model);
  if (std::ranges::none_of(rows, &std::optional<NodeId>::has_value)) {
    throw InputError(what, " and the vectors share none of their ids: the first of each are '",
                     ids.label(0), "' and '", model.label(0), "'");
  }
  return rows;
}

// A file holds only text. Beside a model that begins with an integer, so are its plain numbers.
inline std::shared_ptr<Ids> typed_like(const Ids& written, const Ids& model) {
  auto ids = std::make_shared<Ids>(written);
  if (model.kinds[0] != IdKind::kInteger) return ids;
  for (std::size_t row = 0; row < ids->size(); ++row) {
    const std::string_view text = ids->text(row);
    std::int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (std::to_string(value) == text) ids->kinds[row] = IdKind::kInteger;
  }
  return ids;
}

// The row whose Ids::label is `label`. In a bipartite graph the side may be left out when only one
// side has the id. Throws if no node fits, or several do.
inline NodeId find_row(const Ids& ids, std::string_view label) {
  std::vector<NodeId> exact;
  std::vector<NodeId> bare;
  for (NodeId row = 0; row < ids.size(); ++row) {
    if (!label.ends_with(ids.text(row))) continue;
    if (ids.label(row) == label) {
      exact.push_back(row);
    } else if (ids.text(row) == label) {
      bare.push_back(row);
    }
  }
  const std::vector<NodeId>& found = exact.empty() ? bare : exact;
  if (found.empty()) throw InputError("no node '", label, "' in the model");
  if (found.size() == 1) return found[0];
  throw InputError("both sides have a node '", label, "'; say '0:", label, "' or '1:", label, "'");
}

// For each row of `ids`, the row of `written` that spells it, whatever the id's type: for ids that
// came from a file. Where no other node shares it, a bipartite id may be written without its side.
inline MatchedRows match_text(const Ids& ids, const Ids& written) {
  Ids labels;
  for (std::size_t row = 0; row < written.size(); ++row) labels.push_back(written.label(row));
  const IdIndex index(std::move(labels));
  MatchedRows rows(ids.size());
  std::vector<bool> taken(written.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    std::optional<NodeId> found = index.find(ids.label(row));
    if (!found && !ids.sides.empty()) found = index.find(ids.text(row));
    if (!found) continue;
    if (taken[*found]) find_row(ids, index.ids().text(*found));  // throws, with advice
    taken[*found] = true;
    rows[row] = found;
  }
  return rows;
}

}  // namespace netemb
