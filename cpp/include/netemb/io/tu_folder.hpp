// A folder in the format of TUDataset (Morris et al., 2020). Nodes and graphs count from 1.
//
//   NAME_A.txt                 "source, target" for each edge
//   NAME_graph_indicator.txt   on line i, the graph of node i
//   NAME_graph_labels.txt, NAME_node_labels.txt, NAME_node_attributes.txt   optional, a line each
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/io/collection_table.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/numbers.hpp"
#include "netemb/io/peeked_lines.hpp"

namespace netemb {

class TuFolder {
 public:
  explicit TuFolder(const std::string& folder) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      const std::string path = entry.path();
      if (name.starts_with('.') || !(name.ends_with("_A.txt") || name.ends_with("_A.txt.gz")))
        continue;
      const std::string stem = path.substr(0, path.rfind("A.txt"));
      if (!stem_.empty() && stem != stem_) {
        throw InputError(folder, ": the folder holds several sets, each with a file NAME_A.txt");
      }
      stem_ = stem;
    }
    if (stem_.empty()) {
      throw InputError(folder, ": this is not a TU folder, for it has no file NAME_A.txt");
    }
  }

  // Those of its files that exist.
  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::path(stem_).parent_path())) {
      const std::string& name = entry.path().native();
      if (name.starts_with(stem_) && (name.ends_with(".txt") || name.ends_with(".txt.gz")))
        paths.push_back(name);
    }
    return paths;
  }

  Collection read(Progress& progress, int threads) const {
    Collection graphs;
    graphs.labels = read_labels("graph_labels", progress);
    const std::vector<std::uint32_t> owners = read_owners(graphs.labels, progress);
    const std::size_t count = graphs.labels    ? graphs.labels.codes.size()
                              : owners.empty() ? 0
                                               : std::ranges::max(owners) + 1;
    if (count == 0) throw InputError(path("graph_indicator"), ": there are no graphs");
    graphs.ids = numbered_ids(count, 1, IdKind::kText);
    const auto check_lines = [&](std::string_view part, std::size_t lines) {
      if (lines == owners.size()) return;
      throw InputError(path(part), ": ", counted(lines, "line"), ", where there are ",
                       counted(owners.size(), "node"), "; it needs one for each, and no header");
    };
    graphs.node_labels = read_labels("node_labels", progress);
    if (graphs.node_labels) check_lines("node_labels", graphs.node_labels.codes.size());
    if (has("node_attributes")) check_lines("node_attributes", read_attributes(graphs, progress));
    assemble_collection(graphs, owners, read_edges(owners, progress), progress, threads);
    // A header above the labels would otherwise shift them all, and add an empty graph.
    if (graphs.labels && graphs.node_offsets[count - 1] == owners.size() && count > 1 &&
        has_label_header(graphs)) {
      throw InputError(path("graph_labels"), ":1: ", excerpt(graphs.labels.names->text(0)),
                       " seems to be a header, which this format does not have");
    }
    return graphs;
  }

 private:
  // Given that the last graph is empty: a word that stands alone, or the 0 that pandas writes.
  static bool has_label_header(const Collection& graphs) {
    const Ids& names = *graphs.labels.names;
    if (names.text(0) != "0")
      return names.kinds[0] == IdKind::kText && std::ranges::count(graphs.labels.codes, 0U) == 1;
    const auto& offsets = graphs.node_offsets;
    return std::ranges::adjacent_find(offsets) == offsets.end() - 2;  // and no other is
  }

  std::string path(std::string_view part) const {
    const std::string plain = concat(stem_, part, ".txt");
    return !std::filesystem::exists(plain) && std::filesystem::exists(plain + ".gz") ? plain + ".gz"
                                                                                     : plain;
  }

  bool has(std::string_view part) const { return std::filesystem::exists(path(part)); }

  // Calls visit(fields) for each line that has any. The first of them shows the delimiter.
  template <class Visit>
  void each_row(std::string_view part, Progress& progress, const Visit& visit) const {
    PeekedLines lines(path(part), 0, progress);
    if (lines.head().empty()) return;
    const std::string& first = lines.head()[0].text;
    FieldSplitter splitter(first.find(';') != first.npos   ? ';'
                           : first.find(',') != first.npos ? ','
                                                           : ' ');
    lines.locating_errors([&] {
      for (std::string_view line; lines.next(line);) {
        splitter.split(line);
        if (!splitter.fields().empty()) visit(splitter.fields());
      }
    });
  }

  static void check_width(Fields fields, std::size_t width) {
    if (fields.size() == width) return;
    throw InputError(counted(fields.size(), "field"), ", where there must be ", width);
  }

  // From a number in 1..count to a row.
  static std::uint32_t parse_row(std::string_view text, std::string_view noun, std::size_t count) {
    const std::uint64_t number = parse_count(trimmed(text)).value_or(0);
    if (number >= 1 && number <= count) return number - 1;
    throw InputError(excerpt(text), " is not the number of a ", noun, ", from 1 to ", count);
  }

  // A label of several fields is their combination.
  Labels read_labels(std::string_view part, Progress& progress) const {
    if (!has(part)) return {};
    IdIndex names;
    std::vector<std::uint32_t> codes;
    std::string text;
    std::size_t numbered = 0;
    each_row(part, progress, [&](Fields fields) {
      numbered += fields.size() > 1 && parse_count(fields[0]) == codes.size() ? 1 : 0;
      text = fields[0];
      for (const std::string_view more : fields.subspan(1)) (text += ',') += more;
      const Cell cell = label_cell(text, text);
      codes.push_back(names.intern(cell.text, cell.kind));
    });
    if (numbered > 2 && numbered == codes.size())
      throw InputError(path(part), ": its first column numbers the lines; leave that out");
    return {std::move(codes), std::make_shared<Ids>(std::move(names).release())};
  }

  std::vector<std::uint32_t> read_owners(const Labels& labels, Progress& progress) const {
    std::vector<std::uint32_t> owners;
    each_row("graph_indicator", progress, [&](Fields fields) {
      check_width(fields, 1);
      if (owners.size() == kMaxNodes) check_node_count(owners.size() + 1);
      owners.push_back(labels ? parse_row(fields[0], "graph with a label", labels.codes.size())
                              : parse_row(fields[0], "graph", kMaxNodes));
    });
    constexpr std::size_t kMostEmptyGraphs = 1'000'000;
    if (!labels && !owners.empty() && std::ranges::max(owners) > owners.size() + kMostEmptyGraphs) {
      throw InputError(path("graph_indicator"), ": the graph number ", std::ranges::max(owners) + 1,
                       " is far above the number of nodes; number the graphs 1, 2, 3, ...");
    }
    return owners;
  }

  // Returns the number of lines.
  std::size_t read_attributes(Collection& graphs, Progress& progress) const {
    std::size_t lines = 0;
    each_row("node_attributes", progress, [&](Fields fields) {
      if (lines++ == 0) graphs.num_attributes = fields.size();
      check_width(fields, graphs.num_attributes);
      for (const std::string_view field : fields) {
        const auto value = detail::parse_plain(field);
        if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
          throw InputError(excerpt(field), " is not a finite 32-bit number with a decimal point");
        }
        graphs.node_attributes.push_back(static_cast<float>(*value));
      }
    });
    return lines;
  }

  EdgeList read_edges(const std::vector<std::uint32_t>& owners, Progress& progress) const {
    EdgeList edges;
    each_row("A", progress, [&](Fields fields) {
      check_width(fields, 2);
      const Edge edge{parse_row(fields[0], "node", owners.size()),
                      parse_row(fields[1], "node", owners.size())};
      if (owners[edge.source] != owners[edge.target]) {
        throw InputError("the edge joins graph ", owners[edge.source] + 1, " to graph ",
                         owners[edge.target] + 1);
      }
      edges.add(edge);
    });
    if (edges.size == 0) throw InputError(path("A"), ": the file has no edges");
    return edges;
  }

  std::string stem_;  // "folder/NAME_"
};

}  // namespace netemb
