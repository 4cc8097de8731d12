// NumPy arrays as netemb._core.nn takes and gives them.
#pragma once

#include <pybind11/numpy.h>

#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "bindings.hpp"
#include "netemb/base/error.hpp"

namespace netemb::bindings::arrays {

template <class T>
using Of = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Floats = Of<float>;

template <class T>
std::span<const T> span(const Of<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::vector<T> vector(const Of<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
Of<T> copy(const std::vector<T>& values) {
  return Of<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// The width of a matrix that must have `height` rows.
inline std::size_t width(const py::array& matrix, std::size_t height) {
  if (matrix.ndim() != 2 || static_cast<std::size_t>(matrix.shape(0)) != height ||
      matrix.shape(1) == 0) {
    throw InputError("expected a matrix of ", height, " rows, not the shape ",
                     py::str(matrix.attr("shape")).cast<std::string>());
  }
  return matrix.shape(1);
}

// A new matrix that starts on a cache line, as NumPy's own do not. fill(data) runs without the GIL.
template <class T = float, class Fill>
Of<T> filled(std::size_t height, std::size_t width, const Fill& fill) {
  static constexpr std::align_val_t kLine{64};
  const py::capsule owner(operator new(height * width * sizeof(T), kLine),
                          [](void* memory) { operator delete(memory, kLine); });
  T* const data = owner.get_pointer<T>();
  {
    const py::gil_scoped_release released;
    fill(data);
  }
  return Of<T>({height, width}, data, owner);
}

}  // namespace netemb::bindings::arrays
