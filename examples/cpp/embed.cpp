// Embeds the edge list named on the command line and prints the node nearest to its first.
#include <exception>
#include <iostream>
#include <netemb/io/read_graph.hpp>
#include <netemb/node/similar.hpp>
#include <netemb/train.hpp>

int main(int argc, char** argv) try {
  netemb::Progress quiet;
  const netemb::Graph graph =
      netemb::read_graph(argc > 1 ? argv[1] : "-", {}, quiet, netemb::available_threads());

  netemb::TrainOptions options;
  options.method = "node2vec";
  options.q = 2;
  options.seed = 0;
  const netemb::Embedding embedding = netemb::train(graph, options);

  for (const netemb::Neighbour& nearest : netemb::most_similar(embedding.vectors, 0, 1)) {
    std::cout << graph.ids->label(0) << " is nearest to " << graph.ids->label(nearest.row) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
