// The parts under read_graph, each against a slow reference. tests/python has the file layouts.
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "graph_invariants.hpp"
#include "netemb/io/read_graph.hpp"
#include "temp_folder.hpp"

namespace netemb {
namespace {

using testing::TempFolder;
using testing::write_file;

Strings split(std::string_view line, char delimiter) {
  FieldSplitter splitter(delimiter);
  splitter.split(line);
  return {splitter.fields().begin(), splitter.fields().end()};
}

Graph read(const std::string& path, const ReadOptions& options = {}, int threads = 1) {
  Progress silent;
  return read_graph(path, options, silent, threads);
}

}  // namespace

TEST_CASE("the id index numbers ids of every length as a map does") {
  std::mt19937 random(1);
  IdIndex index(true);
  std::map<std::string, NodeId> expected;
  bool same = true;
  for (int i = 0; i < 30'000; ++i) {
    std::string id(random() % 18, 'a');
    for (int changes = 0; changes < 2 && !id.empty(); ++changes) {
      id[random() % id.size()] = "\0b\xFF"[random() % 3];
    }
    const auto kind = static_cast<IdKind>(random() % 3);
    const int side = static_cast<int>(random() % 2);
    const auto [known, is_new] =
        expected.try_emplace(concat(static_cast<int>(kind), side, id), expected.size());
    same &= index.find(id, kind, side).has_value() != is_new;
    same &= index.intern(id, kind, side) == known->second && index.ids().text(known->second) == id;
  }
  CHECK(same);
  CHECK(IdIndex(index.ids())
            .find(index.ids().text(99), index.ids().kinds[99], index.ids().sides[99]) == 99);
}

TEST_CASE("rows of any length are sorted") {
  std::mt19937 random(4);
  std::vector<NodeId> scratch;
  for (const std::size_t num_nodes : {1, 256, 257, 70'000, 2'000'000'000}) {
    for (const std::size_t length : {0, 2, 40, 41, 1000}) {
      std::vector<NodeId> row(length);
      for (NodeId& node : row) node = random() % num_nodes;
      std::vector<NodeId> expected = row;
      std::ranges::sort(expected);
      sort_nodes(row, num_nodes, scratch);
      CHECK(row == expected);
    }
  }
}

TEST_CASE("repeats merge as a map would merge them") {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    const bool directed = round % 2 == 0;
    const std::string rule = Strings{"sum", "max", "min"}[round % 3];
    GraphBuilder builder;
    for (int node = 0; node < 12; ++node) builder.add_node(concat(node));
    std::map<std::pair<NodeId, NodeId>, float> expected;
    const int count = 1 + 3 * round;
    for (int i = 0; i < count; ++i) {
      std::pair<NodeId, NodeId> ends(random() % 12, random() % 12);
      const auto weight = static_cast<float>(random() % 4);
      builder.add_edge(concat(ends.first), concat(ends.second), weight);
      if (!directed && ends.first > ends.second) std::swap(ends.first, ends.second);
      if (const auto [edge, is_new] = expected.emplace(ends, weight); !is_new) {
        edge->second = rule == "sum"   ? edge->second + weight
                       : rule == "max" ? std::max(edge->second, weight)
                                       : std::min(edge->second, weight);
      }
    }
    const Graph graph = std::move(builder).build({directed, rule});
    REQUIRE(testing::is_well_formed(graph));
    CHECK(graph.merged_edges == count - expected.size());
    CHECK(graph.zero_edges == std::erase_if(expected, [](auto edge) { return edge.second == 0; }));
    std::map<std::pair<NodeId, NodeId>, float> found;
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
        if (directed || node <= graph.targets[arc])
          found[{node, graph.targets[arc]}] = graph.weight(arc);
      }
    }
    CHECK(found == expected);
  }
}

TEST_CASE("the summary counts what was built") {
  CHECK(summary(make_graph({{"a", "b", 0}, {"b", "c", 2}, {"b", "c", 3}}, {.directed = true})) ==
        "3 nodes, 1 edge, weighted, directed, 1 merged, 1 isolated, 1 of weight zero left out");
  CHECK_THROWS_AS(make_graph({{"a", "b", -1}}), InputError);
}

TEST_CASE("lines come back whole wherever the buffer ends") {
  const TempFolder folder;
  for (const std::string_view ending : {"\n", "\r\n", "\r"}) {
    for (std::size_t length = (1 << 17) - 5; length < (1 << 17) + 2; ++length) {
      const Strings expected = {std::string(length, 'x') + "é", "", "last"};
      write_file(folder / "lines", concat(expected[0], ending, ending, "last"));
      Progress silent;
      LineReader lines(folder / "lines", silent);
      Strings found;
      for (std::string_view line; lines.next(line);) found.emplace_back(line);
      CHECK((found == expected));
      CHECK(lines.number() == 3);
    }
  }
}

TEST_CASE("fields") {
  CHECK(split(" a \t b  ", ' ') == Strings{"a", "b"});
  CHECK(split("\ta b\t\tc\t", '\t') == Strings{"", "a b", "", "c"});
  CHECK(split(R"("a,""b""" , " c ","""",,)", ',') == Strings{R"(a,"b")", " c ", "\""});
  CHECK(split(R"("a"b,c")", ',') == Strings{R"("a"b)", "c\""});
  CHECK_FALSE(FieldSplitter(',').split(R"(a,"b"")"));
}

TEST_CASE("numbers") {
  CHECK(parse_number("+1,234.5") == 1234.5);
  CHECK(parse_number("-1.234,5") == -1234.5);
  CHECK(parse_number("0,123") == 0.123);
  for (const char* text : {"", "+", "+-1", "1,2,3", "1.2.3", "12,34.5", "0x10", "5%", "1 2"}) {
    CHECK_FALSE(is_number(text));
  }
}

TEST_CASE("each text format is read") {
  const TempFolder folder;
  const std::map<std::string, std::string> files = {
      {"a.csv", "Title\nfrom;to;weight\n\"1\";2;1,0\n# note\n2;3;1\n"},
      {"a.adjlist", "1 2\n2 1 3\n3\n"},
      {"a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n"},
  };
  for (const auto& [name, text] : files) {
    write_file(folder / name, text);
    const Graph graph = read(folder / name);
    CHECK(graph.ids->bytes == "123");
    CHECK(graph.targets == std::vector<NodeId>{1, 0, 2, 1});
  }
  write_file(folder / "a.net", "*Vertices 2\n");
  CHECK_THROWS_AS(read(folder / "a.net"), ForeignFormat);
}

TEST_CASE("a large file") {
  const TempFolder folder;
  std::mt19937 random(3);
  std::string text;
  for (int i = 0; i < 150'000; ++i) {
    text += "n" + std::to_string(random() % 40) + ",a-long-name-" +
            std::to_string(random() % 5000) + ",0." + std::to_string(random() % 1000) + "\n";
  }
  write_file(folder / "large", text);

  SUBCASE("gives one graph for any number of threads") {
    const Graph one = read(folder / "large");
    const Graph three = read(folder / "large", {}, 3);
    CHECK(testing::is_well_formed(one));
    CHECK(one.num_edges + one.merged_edges + one.zero_edges == 150'000);
    CHECK((one.offsets == three.offsets && one.targets == three.targets &&
           one.weights == three.weights));
  }
  SUBCASE("can be cancelled while it is read") {
    struct Cancelled {};
    Progress progress([](const Stage& stage, std::uint64_t done) {
      if (stage.name == "reading" && done > 0) throw Cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(110));  // until the next update is due
    });
    CHECK_THROWS_AS(read_graph(folder / "large", {}, progress, 1), Cancelled);
  }
}

}  // namespace netemb
