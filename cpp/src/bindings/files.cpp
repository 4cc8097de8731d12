// Files that Python code reads and writes by the core's rules: labels, tables and whole outputs.
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "netemb/io/label_file.hpp"
#include "netemb/io/output_file.hpp"
#include "netemb/io/vector_writers.hpp"

namespace netemb::bindings {
namespace {

auto read_label_file(const std::string& path, const std::optional<std::string>& node_column,
                     const std::optional<std::string>& label_column) {
  return run_released(py::none(), [&](Progress& progress) {
    NodeLabels labels = read_labels(path, {node_column, label_column}, progress);
    return std::tuple(std::make_shared<Ids>(std::move(labels.nodes)),
                      std::make_shared<Ids>(std::move(labels.names)), std::move(labels.node),
                      std::move(labels.name));
  });
}

std::string table_text(const std::vector<Strings>& rows, char delimiter) {
  std::string text;
  for (const Strings& row : rows) {
    for (const std::string& cell : row) {
      detail::append_cell(cell, delimiter, text);
      text += &cell == &row.back() ? '\n' : delimiter;
    }
  }
  return text;
}

}  // namespace

void bind_files(py::module_& module) {
  module.def("read_labels", &read_label_file);
  module.def("table_text", &table_text);
  module.def("check_output_path", &check_output_path);
  module.def("write_file", [](const std::string& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
  });
}

}  // namespace netemb::bindings
