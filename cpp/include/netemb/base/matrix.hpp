// A row-major float matrix whose rows start on cache lines.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "netemb/base/error.hpp"

namespace netemb {

class Matrix {
 public:
  // Kernels work on whole cache lines, so a row is padded with zeros to a multiple of this.
  static constexpr std::size_t kLine = 16;

  static constexpr std::size_t padded(std::size_t cols) {
    return (cols + kLine - 1) / kLine * kLine;
  }

  Matrix() = default;

  // All zeros. The pages come straight from the system, so they cost nothing until touched and go
  // back when freed; huge ones spare random row accesses most of their TLB misses.
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), stride_(padded(cols)) {
    const std::size_t bytes = rows * stride_ * sizeof(float);
    if (bytes == 0) return;
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw MemoryError("no memory for ", rows, " vectors of ", cols);
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    data_.reset(static_cast<float*>(pages), [bytes](float* data) { munmap(data, bytes); });
  }

  // A view of memory that `data` keeps alive, such as a mapped file. Not padded unless it was.
  Matrix(std::shared_ptr<float> data, std::size_t rows, std::size_t cols, std::size_t stride)
      : data_(std::move(data)), rows_(rows), cols_(cols), stride_(stride) {}

  Matrix(Matrix&&) = default;
  Matrix& operator=(Matrix&&) = default;
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  // A padded copy.
  Matrix clone() const {
    Matrix copy(rows_, cols_);
    for (std::size_t i = 0; i < rows_; ++i) std::memcpy(copy.row(i), row(i), cols_ * sizeof(float));
    return copy;
  }

  // Rows [first, first + count), sharing this matrix's memory.
  Matrix view(std::size_t first, std::size_t count) {
    return {std::shared_ptr<float>(data_, row(first)), count, cols_, stride_};
  }

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t stride() const { return stride_; }
  float* row(std::size_t i) { return data_.get() + i * stride_; }
  const float* row(std::size_t i) const { return data_.get() + i * stride_; }
  std::span<float> operator[](std::size_t i) { return {row(i), cols_}; }
  std::span<const float> operator[](std::size_t i) const { return {row(i), cols_}; }

 private:
  std::shared_ptr<float> data_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
};

}  // namespace netemb
