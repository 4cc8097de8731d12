// Ids between Python and the core. netemb/_ids.py deals with literals and sides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/graph/matching.hpp"

namespace netemb::bindings {

// pybind11 holds no pointers to const. Python has no way to change an Ids.
inline std::shared_ptr<Ids> python_ids(const std::shared_ptr<const Ids>& ids) {
  return std::const_pointer_cast<Ids>(ids);
}

// `literal` gives the text of an id that is neither a str nor an int.
inline std::shared_ptr<Ids> encode_ids(const py::list& objects, const py::bytes& sides,
                                       const py::function& literal) {
  auto ids = std::make_shared<Ids>();
  for (const py::handle object : objects) {
    const IdKind kind = PyUnicode_Check(object.ptr())     ? IdKind::kText
                        : PyLong_CheckExact(object.ptr()) ? IdKind::kInteger
                                                          : IdKind::kLiteral;
    const py::object text = kind == IdKind::kText      ? py::reinterpret_borrow<py::object>(object)
                            : kind == IdKind::kInteger ? py::str(object)
                                                       : literal(object);
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (bytes == nullptr) throw py::error_already_set();
    check_id_length(size);
    ids->push_back({bytes, static_cast<std::size_t>(size)}, kind);
  }
  const std::string_view side_bytes = sides;
  if (!side_bytes.empty() && side_bytes.size() != ids->size()) {
    throw InputError("there must be one side per id");
  }
  ids->sides.assign(side_bytes.begin(), side_bytes.end());
  return ids;
}

// `literal` turns the text of a literal back into its value.
inline py::object decode_id(const Ids& ids, std::size_t row, const py::function& literal) {
  const IdKind kind = ids.kinds.at(row);
  const py::str text(ids.text(row));
  return kind == IdKind::kText      ? py::object(text)
         : kind == IdKind::kInteger ? py::int_(text)
                                    : literal(text);
}

inline py::list decode_ids(const Ids& ids, const py::function& literal) {
  py::list objects(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) objects[i] = decode_id(ids, i, literal);
  return objects;
}

inline std::vector<std::string> labels_of(const Ids& ids) {
  std::vector<std::string> labels(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) labels[i] = ids.label(i);
  return labels;
}

// Looks through `ids` for the one id of `wanted`, without building an index.
inline std::optional<NodeId> scan_ids(const Ids& ids, const Ids& wanted) {
  const IdKind kind = wanted.kinds.at(0);
  const std::string_view text = wanted.text(0);
  for (NodeId row = 0; row < ids.size(); ++row) {
    if (ids.kinds[row] == kind && ids.text(row) == text) return row;
  }
  return std::nullopt;
}

inline void bind_ids(py::module_& module) {
  py::class_<Ids, std::shared_ptr<Ids>>(module, "Ids")
      .def(py::init(&encode_ids))
      .def("__len__", &Ids::size)
      .def("decode", &decode_ids)
      .def("decode_row", &decode_id)
      .def("labels", &labels_of)
      .def("scan", &scan_ids)
      .def("match_text", &match_text)
      .def_property_readonly("sides", [](const Ids& ids) {
        return py::bytes(reinterpret_cast<const char*>(ids.sides.data()), ids.sides.size());
      });
}

}  // namespace netemb::bindings
