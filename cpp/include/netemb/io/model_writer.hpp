// Writes a model file: named tensors and text metadata, in the layout of model_format.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/io/model_format.hpp"
#include "netemb/io/output_file.hpp"

namespace netemb {

// Calls sink(bytes) on the values of `matrix` in order, without its padding, a megabyte at a time.
template <class Sink>
void for_each_block(const Matrix& matrix, const Sink& sink) {
  const std::size_t row_bytes = matrix.cols() * sizeof(float);
  const std::size_t step = (std::size_t{1} << 20) / (row_bytes + 1) + 1;
  std::string packed;
  for (std::size_t begin = 0; begin < matrix.rows(); begin += step) {
    const std::size_t end = std::min(matrix.rows(), begin + step);
    const auto bytes = [&](std::size_t row) {
      return reinterpret_cast<const char*>(matrix.row(row));
    };
    if (matrix.stride() == matrix.cols()) {
      sink(std::string_view(bytes(begin), (end - begin) * row_bytes));
    } else {
      packed.clear();
      for (std::size_t row = begin; row < end; ++row) packed.append(bytes(row), row_bytes);
      sink(std::string_view(packed));
    }
  }
}

// Holds no copies: whatever is added must stay alive and unchanged until `write` returns.
class ModelWriter {
 public:
  // `kind` names the sort of model, such as "embedding"; `options` is a JSON object.
  explicit ModelWriter(std::string kind, std::string options = "{}") {
    set(model_format::kVersionKey, std::to_string(model_format::kVersion));
    set("kind", std::move(kind));
    set("options", std::move(options));
  }

  void set(const std::string& key, std::string text) { metadata_[key] = std::move(text); }

  void add(std::string name, const Matrix& matrix) {
    add_tensor({std::move(name),
                model_format::element_type<float>(),
                {matrix.rows(), matrix.cols()},
                [&matrix](const Sink& sink) { for_each_block(matrix, sink); }});
  }

  // A vector, string or span; one-dimensional unless `shape` is given.
  template <std::ranges::contiguous_range Values>
    requires std::ranges::borrowed_range<Values>
  void add(std::string name, Values&& values, std::vector<std::uint64_t> shape = {}) {
    using T = std::ranges::range_value_t<Values>;
    const std::size_t count = std::ranges::size(values);
    if (shape.empty()) shape = {count};
    const std::string_view bytes(reinterpret_cast<const char*>(std::ranges::data(values)),
                                 count * sizeof(T));
    Tensor tensor{std::move(name), model_format::element_type<T>(), std::move(shape),
                  [bytes](const Sink& sink) {
                    constexpr std::size_t kBlock = std::size_t{1} << 20;
                    for (std::size_t at = 0; at < bytes.size(); at += kBlock) {
                      sink(bytes.substr(at, kBlock));
                    }
                  }};
    if (tensor.bytes() != bytes.size()) throw std::logic_error(tensor.name + ": wrong shape");
    add_tensor(std::move(tensor));
  }

  void add(const std::string& name, const Ids& ids) {
    add(name + ".bytes", ids.bytes);
    add(name + ".offsets", ids.offsets);
    add(name + ".kinds", ids.kinds);
    if (!ids.sides.empty()) add(name + ".sides", ids.sides);
  }

  void add(std::string name, Matrix&& temporary) = delete;
  void add(const std::string& name, Ids&& temporary) = delete;

  void write(const std::string& path, Progress& progress) const {
    const std::string head = header();
    std::uint64_t total = head.size();
    for (const Tensor& tensor : tensors_) total += tensor.bytes();
    progress.begin({"saving", "bytes", total});

    OutputFile file(path);
    std::uint32_t checksum = 0;
    std::uint64_t done = 0;
    const Sink sink = [&](std::string_view bytes) {
      checksum = model_format::checksum(checksum, bytes);
      file.write(bytes);
      progress.update(done += bytes.size());
    };
    sink(head);
    for (const Tensor& tensor : tensors_) tensor.write(sink);
    file.write(&checksum, sizeof checksum);
    file.commit();
  }

  void write(const std::string& path) const {
    Progress quiet;
    write(path, quiet);
  }

 private:
  using Sink = std::function<void(std::string_view)>;

  struct Tensor {
    std::string name;
    std::size_t type;
    std::vector<std::uint64_t> shape;
    std::function<void(const Sink&)> write;

    std::uint64_t bytes() const {
      return std::accumulate(shape.begin(), shape.end(),
                             std::uint64_t{model_format::kElementTypes[type].bytes},
                             std::multiplies());
    }
  };

  void add_tensor(Tensor tensor) {
    const auto place = std::ranges::upper_bound(tensors_, tensor.type, {}, &Tensor::type);
    tensors_.insert(place, std::move(tensor));
  }

  // Everything before the data.
  std::string header() const {
    nlohmann::json table;
    table[model_format::kMetadata] = metadata_;
    std::uint64_t offset = 0;
    const auto list = [&](const Tensor& tensor) {
      if (table.contains(tensor.name)) throw std::logic_error(tensor.name + ": name is taken");
      table[tensor.name] = {{"dtype", model_format::kElementTypes[tensor.type].name},
                            {"shape", tensor.shape},
                            {"data_offsets", {offset, offset + tensor.bytes()}}};
      offset += tensor.bytes();
    };
    for (const Tensor& tensor : tensors_) list(tensor);
    list({model_format::kChecksum, model_format::element_type<std::uint32_t>(), {1}, nullptr});

    // Options may quote a path, which need not be UTF-8.
    std::string text = table.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    while ((sizeof(std::uint64_t) + text.size()) % model_format::kAlignment != 0) text += ' ';
    const std::uint64_t length = text.size();
    if (length > model_format::kMaxHeaderBytes) {
      throw InputError("a model's metadata is limited to ", model_format::kMaxHeaderBytes,
                       " bytes");
    }
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
  }

  std::map<std::string, std::string> metadata_;
  std::vector<Tensor> tensors_;  // in the order of the file
};

}  // namespace netemb
