// Files that Python code reads and writes by the core's rules: labels, tables and whole outputs.
#include <cstdint>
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

// The header, the rows and the line of each.
auto read_rows(const std::string& path, const OptionTexts& texts) {
  const auto options = parse_options<ReadOptions>(texts);
  return run_released(py::none(), [&](Progress& progress) {
    TextRows file(path, options, progress);
    std::vector<Strings> rows;
    std::vector<std::uint64_t> lines;
    file.read([&](Fields fields) {
      rows.emplace_back(fields.begin(), fields.end());
      lines.push_back(file.lines().number());
    });
    return std::tuple(file.head().names, std::move(rows), std::move(lines));
  });
}

auto read_label_file(const std::string& path, const std::optional<std::string>& column) {
  return run_released(py::none(), [&](Progress& progress) {
    NodeLabels labels = read_labels(path, column, progress);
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
  module.def("read_rows", &read_rows);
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
