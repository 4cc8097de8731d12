// The extension module netemb._core.
#include <exception>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "cli/commands.hpp"
#include "netemb/base/error.hpp"

namespace netemb::bindings {
namespace {

// Messages quote users' bytes, which need not be UTF-8.
void raise(PyObject* type, const Error& error) {
  py::set_error(type, py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace"));
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const FileError& error) {
    errno = error.code;
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path.c_str());
  } catch (const InputError& error) {
    raise(PyExc_ValueError, error);
  } catch (const MemoryError& error) {
    raise(PyExc_MemoryError, error);
  } catch (const DivergenceError& error) {
    raise(PyExc_FloatingPointError, error);
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = NETEMB_VERSION;
  module.def("run_command", &cli::run, py::call_guard<py::gil_scoped_release>());
  bind_graph(module);
  bind_embedding(module);
  bind_training(module);
  bind_files(module);
  for (const auto& [name, bind] :
       {std::pair{"kg", &bind_kg}, {"graphs", &bind_graphs}, {"nn", &bind_nn}}) {
    py::module_ part = module.def_submodule(name);
    bind(part);
  }
}

}  // namespace netemb::bindings
