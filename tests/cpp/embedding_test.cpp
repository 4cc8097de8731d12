// The model file, the exports and the search for neighbours.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "netemb/graph/matching.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/export.hpp"
#include "netemb/node/similar.hpp"
#include "temp_folder.hpp"

using namespace netemb;
using namespace netemb::testing;

namespace {

Embedding random_embedding(std::size_t rows, std::size_t cols) {
  std::mt19937 random(rows * cols);
  std::normal_distribution<float> normal;
  auto ids = std::make_shared<Ids>();
  Matrix vectors(rows, cols);
  for (std::size_t row = 0; row < rows; ++row) {
    ids->push_back(concat('n', row));
    for (float& value : vectors[row]) value = normal(random);
  }
  return {ids, std::move(vectors), R"({"dim":3})", {{0.5, 1.5}, {0.25, 2.5}}};
}

bool same(const Matrix& a, const Matrix& b) {
  bool equal = a.rows() == b.rows();
  for (std::size_t i = 0; equal && i < a.rows(); ++i) equal = std::ranges::equal(a[i], b[i]);
  return equal;
}

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

bool says(const std::string& message, const char* part) {
  return message.find(part) != std::string::npos;
}

double cosine(std::span<const float> a, std::span<const float> b) {
  const auto dot = [](auto x, auto y) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += double{x[i]} * y[i];
    return sum;
  };
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

}  // namespace

TEST_CASE("a model file keeps tensors of every type, added in any order") {
  const TempFolder folder;
  const Embedding padded = random_embedding(3, 5);
  const std::vector<std::uint8_t> bytes{1, 2, 3};
  const std::vector<std::uint64_t> counts{1, ~std::uint64_t{0}};
  const std::vector<std::int32_t> signs{-1, 2, -3, 4};
  const std::vector<double> none;
  ModelWriter writer("test", R"({"a":1})");
  writer.add("bytes", bytes);
  writer.add("counts", counts);
  writer.add("signs", signs, {2, 2});
  writer.add("none", none);
  writer.add("table", padded.vectors);
  writer.set("epoch", "3");
  writer.write(folder / "m");

  const ModelReader reader(folder / "m");
  CHECK(reader.kind() == "test");
  CHECK(reader.options() == R"({"a":1})");
  CHECK(reader.text("epoch") == "3");
  CHECK(reader.values<std::uint8_t>("bytes") == bytes);
  CHECK(reader.values<std::uint64_t>("counts") == counts);
  CHECK(reader.values<std::int32_t>("signs") == signs);
  CHECK(reader.shape("signs") == std::vector<std::uint64_t>{2, 2});
  CHECK(reader.values<double>("none").empty());
  CHECK(same(reader.matrix("table"), padded.vectors));
  CHECK(reinterpret_cast<std::uintptr_t>(reader.matrix("table").row(0)) % 64 == 0);
  CHECK_THROWS_AS(reader.values<float>("counts"), InputError);
  CHECK_THROWS_AS(reader.matrix("absent"), InputError);
  CHECK(says(refusal([&] { load_embedding(folder / "m"); }), "kind 'test'"));
}

TEST_CASE("an embedding of many blocks survives saving, and writes to it stay in memory") {
  const TempFolder folder;
  for (const std::size_t cols : {100, 128}) {
    const Embedding saved = random_embedding(12'000, cols);
    save_embedding(saved, folder / "m");
    Embedding loaded = load_embedding(folder / "m");
    CHECK(same(loaded.vectors, saved.vectors));
    CHECK(loaded.ids->text(11'999) == "n11999");
    CHECK(loaded.options == saved.options);
    CHECK(loaded.history.at(1).mean_norm == 2.5);
    loaded.vectors[0][0] = 99;
    CHECK(same(load_embedding(folder / "m").vectors, saved.vectors));
  }
}

TEST_CASE("every truncation and every changed byte of a model file is refused") {
  const TempFolder folder;
  const std::string path = folder / "m";
  save_embedding(random_embedding(3, 3), path);
  const std::string whole = read_file(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    write_file(path, whole.substr(0, at));
    CHECK(says(refusal([&] { return ModelReader(path); }), "truncated"));
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
    write_file(path, changed);
    CHECK_THROWS_AS(load_embedding(path), InputError);
  }
  write_file(path, whole + "x");
  CHECK(says(refusal([&] { load_embedding(path); }), "1 bytes follow"));
}

TEST_CASE("a newer format and inconsistent ids are refused") {
  const TempFolder folder;
  ModelWriter newer("embedding");
  newer.set(model_format::kVersionKey, "2");
  newer.write(folder / "m");
  CHECK(says(refusal([&] { load_embedding(folder / "m"); }), "newer netemb"));

  Embedding embedding = random_embedding(3, 3);
  Ids broken = *embedding.ids;
  broken.offsets[1] = 1000;
  embedding.ids = std::make_shared<Ids>(broken);
  save_embedding(embedding, folder / "m");
  CHECK(says(refusal([&] { load_embedding(folder / "m"); }), "do not agree"));
}

TEST_CASE("a cancelled export leaves the earlier file") {
  const TempFolder folder;
  const Embedding embedding = random_embedding(10, 4);
  for (const char* name : {"m.emb", "m.bin", "m.npy", "m.csv", "m.netemb"}) {
    write_file(folder / name, "old");
    const std::set<std::string> before = folder.names();
    Progress cancel([](const Stage&, std::uint64_t) { throw std::out_of_range("cancelled"); });
    CHECK_THROWS_AS(export_embedding(embedding, folder / name, "", 2, cancel), std::out_of_range);
    CHECK(read_file(folder / name) == "old");
    CHECK(folder.names() == before);
  }
}

TEST_CASE("neighbours agree with a plain search, for any thread count and batch") {
  const Matrix vectors = random_embedding(9000, 19).vectors;
  std::vector<NodeId> queries(40);
  std::iota(queries.begin(), queries.end(), 4080);
  Progress quiet;
  const auto answers = most_similar(vectors, queries, 5, 3, quiet);
  for (std::size_t q = 0; q < queries.size(); q += 3) {
    std::vector<std::pair<double, NodeId>> plain;
    for (NodeId row = 0; row < vectors.rows(); ++row) {
      if (row != queries[q]) plain.emplace_back(-cosine(vectors[row], vectors[queries[q]]), row);
    }
    std::ranges::partial_sort(plain, plain.begin() + 5);
    const auto alone = most_similar(vectors, queries[q], 5, 1);
    REQUIRE(answers[q].size() == 5);
    for (std::size_t i = 0; i < 5; ++i) {
      CHECK(answers[q][i].row == plain[i].second);
      CHECK(answers[q][i].score == doctest::Approx(-plain[i].first));
      CHECK(answers[q][i].score == alone[i].score);
    }
  }
}

TEST_CASE("zero, tiny, huge and broken vectors get sound scores, and ties go by row") {
  const std::vector<float> firsts{1, -2, 0, 0x1p-140F, 0x1p127F, NAN, INFINITY, 1};
  Matrix vectors(firsts.size(), 2);
  for (std::size_t row = 0; row < firsts.size(); ++row) vectors[row][0] = firsts[row];
  std::vector<NodeId> rows;
  std::vector<float> scores;
  for (const Neighbour found : most_similar(vectors, 0, 100)) {
    rows.push_back(found.row);
    scores.push_back(found.score);
  }
  CHECK(rows == std::vector<NodeId>{3, 4, 7, 2, 5, 6, 1});
  CHECK(scores == std::vector<float>{1, 1, 1, 0, 0, 0, -1});
  CHECK(most_similar(vectors, 2, 1).at(0).score == 0);
  CHECK(most_similar(vectors, 0, 0).empty());
  CHECK_THROWS_AS(most_similar(vectors, 8, 1), InputError);
}

TEST_CASE("find_row takes a label, or a bare id that only one side has") {
  Ids ids;
  for (const char* id : {"4", "4", "7", "17"}) ids.push_back(id);
  ids.sides = {0, 1, 1, 0};
  CHECK(find_row(ids, "1:4") == 1);
  CHECK(find_row(ids, "7") == 2);
  CHECK(says(refusal([&] { find_row(ids, "4"); }), "'0:4' or '1:4'"));
  CHECK(says(refusal([&] { find_row(ids, "0:7"); }), "no node"));
}
