// Makes the columns of a set of rows uncorrelated and of unit variance, through the Cholesky factor
// of their covariance.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/kernels/kernels.hpp"

namespace netemb {

class Whitener {
 public:
  // Works on the first `width` of `cols` columns; the others must be zero, and stay so.
  Whitener(std::size_t width, std::size_t cols, int threads, Progress& progress)
      : width_(width),
        threads_(threads),
        progress_(progress),
        blocks_(2 * kBlockRows * threads, cols) {}

  // Whitens `rows` of `x` in place, after prepare(row) on each.
  template <class Prepare>
  void whiten(Matrix& x, std::span<const NodeId> rows, const Prepare& prepare) {
    Matrix map = moments(x, rows, prepare);
    solve(map, static_cast<double>(rows.size()));
    parallel_chunks(threads_, rows.size(), 4 * kBlockRows,
                    [&](std::size_t begin, std::size_t end, int thread) {
                      for_blocks(
                          x, rows.subspan(begin, end - begin), thread, [](NodeId /*row*/) {},
                          [&](std::span<const NodeId> some, float* in) {
                            float* const out = in + kBlockRows * stride();
                            for (std::size_t i = 0; i < some.size(); ++i)
                              std::copy_n(map.row(width_), stride(), out + i * stride());
                            kernels_.multiply_add(
                                {in, stride(), 1, map.row(0), out, some.size(), width_, stride()});
                            for (std::size_t i = 0; i < some.size(); ++i)
                              std::copy_n(out + i * stride(), stride(), x.row(some[i]));
                          });
                    });
  }

 private:
  static constexpr std::size_t kBlockRows = 64;  // that stay in the first-level cache

  std::size_t stride() const { return blocks_.stride(); }

  // Calls work(some, copy) for a few rows at a time, with their values side by side in `copy`.
  template <class Prepare, class Work>
  void for_blocks(const Matrix& x, std::span<const NodeId> rows, int thread, const Prepare& prepare,
                  const Work& work) {
    float* const copy = blocks_.row(2 * kBlockRows * thread);
    for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
      const auto some = rows.subspan(first, std::min(kBlockRows, rows.size() - first));
      for (std::size_t i = 0; i < some.size(); ++i) {
        prepare(some[i]);
        std::copy_n(x.row(some[i]), stride(), copy + i * stride());
      }
      work(some, copy);
      progress_.poll();
    }
  }

  // The sum of the rows' outer products and, in one more row, of the rows. It is added up in parts
  // that do not depend on the threads.
  template <class Prepare>
  Matrix moments(const Matrix& x, std::span<const NodeId> rows, const Prepare& prepare) {
    const std::size_t parts = std::clamp<std::size_t>(rows.size() / (4 * stride()), 1, 64);
    const std::size_t part_rows = (rows.size() + parts - 1) / parts;
    Matrix sums(parts * (width_ + 1), x.cols());
    parallel_chunks(
        threads_, rows.size(), part_rows, [&](std::size_t begin, std::size_t end, int thread) {
          float* const out = sums.row(begin / part_rows * (width_ + 1));
          const float one = 1;
          for_blocks(
              x, rows.subspan(begin, end - begin), thread, prepare,
              [&](std::span<const NodeId> some, const float* in) {
                kernels_.multiply_add({in, 1, stride(), in, out, width_, some.size(), stride()});
                kernels_.multiply_add(
                    {&one, 0, 0, in, out + width_ * stride(), 1, some.size(), stride()});
              });
        });
    float* const total = sums.row(0);
    for (std::size_t part = 1; part < parts; ++part) {
      const float* const sum = sums.row(part * (width_ + 1));
      for (std::size_t i = 0; i < (width_ + 1) * stride(); ++i) total[i] += sum[i];
    }
    return sums.view(0, width_ + 1);
  }

  // Replaces the moments of `count` rows with the linear map and the shift that whiten them.
  void solve(Matrix& sums, double count) {
    const auto dim = static_cast<Eigen::Index>(width_);
    Eigen::Map<Eigen::Matrix<float, -1, -1, Eigen::RowMajor>, 0, Eigen::OuterStride<>> moments(
        sums.row(0), dim + 1, dim, Eigen::OuterStride<>(stride()));
    const Eigen::RowVectorXd mean = moments.row(dim).cast<double>() / count;
    Eigen::MatrixXd covariance = moments.topRows(dim).cast<double>() / count;
    // The ridge outweighs rounding, and lets there be fewer rows than columns.
    const double ridge = 1e-4 * covariance.trace() / dim + 1e-30;
    covariance -= mean.transpose() * mean;
    covariance.diagonal().array() += ridge;
    const Eigen::MatrixXd factor = covariance.llt().matrixU();
    Eigen::MatrixXd map = Eigen::MatrixXd::Identity(dim, dim);  // becomes the factor's inverse
    parallel_chunks(threads_, width_, 64,
                    [&](Eigen::Index begin, Eigen::Index end, int /*thread*/) {
                      factor.topLeftCorner(end, end).triangularView<Eigen::Upper>().solveInPlace(
                          map.block(0, begin, end, end - begin));
                      progress_.poll();
                    });
    moments.topRows(dim) = map.cast<float>();
    moments.row(dim) = (-mean * map).cast<float>();
  }

  const kernels::Kernels& kernels_ = kernels::active();
  std::size_t width_;
  int threads_;
  Progress& progress_;
  Matrix blocks_;  // two per thread
};

}  // namespace netemb
