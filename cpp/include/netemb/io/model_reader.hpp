// Reads a model file, in the layout of model_format.hpp, and refuses one that is damaged, truncated
// or newer. The file is mapped copy-on-write: its matrices cost no copy, and writing to them never
// reaches the file.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/io/descriptor.hpp"
#include "netemb/io/model_format.hpp"

namespace netemb {

class ModelReader {
 public:
  // Checks the structure and, if `verify`, the checksum, which reads the whole file once.
  ModelReader(std::string path, bool verify, Progress& progress) : path_(std::move(path)) {
    map_file();
    read_header();
    if (verify) verify_checksum(progress);
  }

  explicit ModelReader(std::string path, bool verify = true) {
    Progress quiet;
    *this = ModelReader(std::move(path), verify, quiet);
  }

  const std::string& kind() const { return text("kind"); }
  const std::string& options() const { return text("options"); }  // a JSON object

  void expect_kind(std::string_view wanted) const {
    if (kind() != wanted) {
      throw InputError(path_, ": this model is of the kind '", kind(), "', not '", wanted, "'");
    }
  }

  const std::string& text(const std::string& key) const {
    const auto found = metadata_.find(key);
    if (found == metadata_.end()) damaged("its metadata has no '", key, "'");
    return found->second;
  }

  bool has(const std::string& name) const { return tensors_.contains(name); }

  const std::vector<std::uint64_t>& shape(const std::string& name) const {
    return find(name).shape;
  }

  // A view of the mapping, which it keeps alive. Not padded: `clone` it for the kernels.
  Matrix matrix(const std::string& name) const {
    const Tensor& tensor = find_typed<float>(name);
    if (tensor.shape.size() != 2) damaged("'", name, "' is not a matrix");
    if (tensor.begin % alignof(float) != 0) damaged("'", name, "' is not aligned");
    return {std::shared_ptr<float>(data_, reinterpret_cast<float*>(data_.get() + tensor.begin)),
            tensor.shape[0], tensor.shape[1], tensor.shape[1]};
  }

  // A flat copy.
  template <class T, class Values = std::vector<T>>
  Values values(const std::string& name) const {
    const Tensor& tensor = find_typed<T>(name);
    Values copy;
    copy.resize((tensor.end - tensor.begin) / sizeof(T));
    std::copy(data_.get() + tensor.begin, data_.get() + tensor.end,
              reinterpret_cast<char*>(copy.data()));
    return copy;
  }

  Ids ids(const std::string& name) const {
    Ids ids;
    ids.bytes = values<char, std::string>(name + ".bytes");
    ids.offsets = values<std::uint64_t>(name + ".offsets");
    ids.kinds = values<IdKind>(name + ".kinds");
    if (has(name + ".sides")) ids.sides = values<std::uint8_t>(name + ".sides");
    const bool consistent =
        ids.size() <= kMaxNodes && ids.offsets.size() == ids.size() + 1 &&
        ids.offsets.front() == 0 && ids.offsets.back() == ids.bytes.size() &&
        std::ranges::is_sorted(ids.offsets) &&
        std::ranges::all_of(ids.kinds, [](IdKind kind) { return kind <= IdKind::kLiteral; }) &&
        (ids.sides.empty() || (ids.sides.size() == ids.size() && std::ranges::max(ids.sides) <= 1));
    if (!consistent) damaged("the parts of '", name, "' do not agree");
    return ids;
  }

  // Refuses the file. Public for the checks that only a model's own loader can make.
  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... cause) const {
    throw InputError(path_, ": the model file is damaged: ", cause...);
  }

 private:
  using Json = nlohmann::json;

  struct Tensor {
    std::size_t type;
    std::vector<std::uint64_t> shape;
    std::uint64_t begin;  // in the file
    std::uint64_t end;
  };

  std::string_view bytes() const { return {data_.get(), size_}; }

  const Tensor& find(const std::string& name) const {
    const auto found = tensors_.find(name);
    if (found == tensors_.end()) damaged("it has no tensor '", name, "'");
    return found->second;
  }

  template <class T>
  const Tensor& find_typed(const std::string& name) const {
    constexpr std::size_t kType = model_format::element_type<T>();
    const Tensor& tensor = find(name);
    if (tensor.type != kType) {
      damaged("'", name, "' is not of type ", model_format::kElementTypes[kType].name);
    }
    return tensor;
  }

  void require_size(std::uint64_t needed) const {
    if (size_ < needed) {
      throw InputError(path_, ": the model file is truncated: it has ", size_,
                       " bytes and needs at least ", needed);
    }
  }

  void map_file() {
    const detail::Descriptor file(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    detail::FileStatus status{};
    if (!file || fstat(file.get(), &status) != 0) throw FileError(path_);
    if (S_ISDIR(status.st_mode)) throw FileError(path_, EISDIR);
    if (!S_ISREG(status.st_mode)) throw InputError(path_, ": a model must be an ordinary file");
    size_ = status.st_size;
    require_size(sizeof(std::uint64_t) + 1);
    void* pages =
        mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.get(), 0);
    if (pages == MAP_FAILED) throw FileError(path_);
    data_.reset(static_cast<char*>(pages), [size = size_](char* data) { munmap(data, size); });
  }

  void read_header() {
    if (bytes().starts_with("\x1F\x8B")) {
      throw InputError(path_, ": a model file is mapped into memory, so unpack it with gunzip");
    }
    if (!model_format::has_signature(bytes())) throw InputError(path_, ": not a netemb model file");
    std::uint64_t length = 0;
    std::memcpy(&length, data_.get(), sizeof length);
    if (length > model_format::kMaxHeaderBytes) damaged("its header claims ", length, " bytes");
    const std::uint64_t start = sizeof length + length;
    require_size(start);
    try {
      const Json table = Json::parse(data_.get() + sizeof length, data_.get() + start);
      if (table.contains(model_format::kMetadata)) {
        table.at(model_format::kMetadata).get_to(metadata_);
      }
      check_version();
      for (const auto& [name, entry] : table.items()) {
        if (name != model_format::kMetadata) tensors_[name] = read_entry(name, entry, start);
      }
    } catch (const Json::exception&) {
      damaged("its header is not a valid table of tensors");
    }
    check_layout(start);
    if (!Json::parse(options(), nullptr, false).is_object()) damaged("its options are not JSON");
  }

  void check_version() const {
    const auto found = metadata_.find(model_format::kVersionKey);
    if (found == metadata_.end()) {
      throw InputError(path_, ": a safetensors file, but not a netemb model");
    }
    const Json version = Json::parse(found->second, nullptr, false);
    if (!version.is_number_unsigned() || version == 0) damaged("its format version is not valid");
    if (version.get<std::uint64_t>() > model_format::kVersion) {
      throw InputError(path_, ": written by a newer netemb, in format ", found->second,
                       "; this one reads format ", model_format::kVersion, ", so upgrade netemb");
    }
  }

  Tensor read_entry(const std::string& name, const Json& entry, std::uint64_t start) const {
    const auto number = [&](const Json& value) {
      constexpr std::uint64_t kLargest = std::uint64_t{1} << 62;  // keeps sums from overflowing
      if (!value.is_number_unsigned() || value.get<std::uint64_t>() > kLargest) {
        damaged("'", name, "' has an impossible size");
      }
      return value.get<std::uint64_t>();
    };
    const auto& types = model_format::kElementTypes;
    const auto* type = std::ranges::find(types, entry.at("dtype").get<std::string>(),
                                         &model_format::ElementType::name);
    if (type == types.end()) damaged("'", name, "' has an unknown type");
    const Json& offsets = entry.at("data_offsets");
    Tensor tensor{static_cast<std::size_t>(type - types.begin()),
                  {},
                  start + number(offsets.at(0)),
                  start + number(offsets.at(1))};
    std::uint64_t size = type->bytes;
    bool overflow = false;
    for (const Json& extent : entry.at("shape")) {
      tensor.shape.push_back(number(extent));
      overflow |= __builtin_mul_overflow(size, tensor.shape.back(), &size);
    }
    if (overflow || tensor.end < tensor.begin || tensor.end - tensor.begin != size) {
      damaged("the shape of '", name, "' does not fit its bytes");
    }
    return tensor;
  }

  // The tensors must cover the rest of the file exactly.
  void check_layout(std::uint64_t start) const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> extents;
    extents.reserve(tensors_.size());
    for (const auto& [name, tensor] : tensors_) extents.emplace_back(tensor.begin, tensor.end);
    std::ranges::sort(extents);
    std::uint64_t covered = start;
    for (const auto& [begin, end] : extents) {
      if (begin != covered) damaged("its tensors overlap or leave a gap");
      covered = end;
    }
    require_size(covered);
    if (size_ > covered) damaged(size_ - covered, " bytes follow its last tensor");
  }

  void verify_checksum(Progress& progress) const {
    constexpr std::size_t kChunk = std::size_t{4} << 20;
    const auto stored = values<std::uint32_t>(model_format::kChecksum);
    const std::string_view covered = bytes().substr(0, size_ - sizeof(std::uint32_t));
    std::vector<std::uint32_t> parts((covered.size() + kChunk - 1) / kChunk);
    progress.begin({"checking", "bytes", covered.size()});
    parallel_for(available_threads(), parts.size(), [&](std::size_t part, int /*thread*/) {
      parts[part] = model_format::checksum(0, covered.substr(part * kChunk, kChunk));
      progress.update(part * kChunk);
    });
    std::uint32_t whole = 0;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      whole = crc32_combine(whole, parts[part], covered.substr(part * kChunk, kChunk).size());
    }
    if (stored != std::vector{whole}) damaged("its checksum does not match its contents");
  }

  std::string path_;
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace netemb
