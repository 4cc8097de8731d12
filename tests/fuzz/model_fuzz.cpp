// Any bytes given to load_embedding are refused with a netemb::Error, or give a sound embedding.
// Seed it with small exports: a model file, and word2vec text and binary, plain and gzipped.
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "netemb/io/embedding_file.hpp"
#include "netemb/node/similar.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

// Touches every id and every value.
void use(const netemb::Embedding& embedding) {
  const netemb::Ids& ids = *embedding.ids;
  require(ids.size() > 0 && ids.size() == embedding.vectors.rows());
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < ids.size(); ++row) bytes += ids.label(row).size();
  require(bytes == ids.bytes.size() + 2 * ids.sides.size());
  const auto neighbours = netemb::most_similar(embedding.vectors, 0, ids.size(), 1);
  require(neighbours.size() == ids.size() - 1);
  for (const auto neighbour : neighbours) require(neighbour.score >= -1 && neighbour.score <= 1);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("model", 0);
  static const std::string path = netemb::concat("/proc/self/fd/", file);
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
  // Without the checksum, changed model files reach the checks behind it.
  for (const bool verify : {false, true}) {
    try {
      use(netemb::load_embedding(path, verify));
    } catch (const netemb::Error&) {
      break;
    }
  }
  return 0;
}
