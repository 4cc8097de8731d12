// The text reader must give a well-formed graph or a netemb::Error, whatever the bytes.
// The first two bytes choose options ("00" is the defaults) and the rest is the file.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "../cpp/graph_invariants.hpp"
#include "../cpp/temp_folder.hpp"
#include "netemb/io/read_graph.hpp"

namespace {

netemb::ReadOptions options_from(unsigned bits) {
  const auto take = [&] { return (std::exchange(bits, bits >> 1) & 1) != 0; };
  netemb::ReadOptions options;
  if (take()) options.format = "adjlist";
  if (take()) options.format = "mtx";
  if (take()) options.duplicates = "sum";
  if (take()) options.weight_column = "2";
  if (take()) options.target_column = "b";
  if (take()) options.delimiter = ",";
  for (auto* flag : {&options.directed, &options.bipartite, &options.weighted, &options.header,
                     &options.comments}) {
    const bool given = take();
    if (const bool value = take(); given) *flag = value;
  }
  return options;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  static const netemb::testing::TempFolder folder;
  const std::string path = folder / "input";
  netemb::testing::write_file(path, {reinterpret_cast<const char*>(data) + 2, size - 2});

  // A few bytes may rightly declare millions of nodes; cancel those runs as a user would.
  int updates = 0;
  netemb::Progress progress([&](const netemb::Stage&, std::uint64_t) {
    if (++updates > 1) throw netemb::Error("cancelled");
  });
  try {
    const auto options = options_from((data[0] ^ '0') | (data[1] ^ '0') << 8);
    const netemb::Graph graph = netemb::read_graph(path, options, progress, 1);
    if (!netemb::testing::is_well_formed(graph) || !netemb::is_utf8_text(summary(graph))) {
      std::abort();
    }
  } catch (const netemb::Error&) {
    return 0;
  }
  return 0;
}
