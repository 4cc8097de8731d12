// What the library throws. Each type maps to the Python exception named beside it.
#pragma once

#include <cerrno>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace netemb {

// Joins its arguments into one message.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

struct Error : std::runtime_error {
  template <class... Parts>
  explicit Error(const Parts&... parts) : std::runtime_error(concat(parts...)) {}
};

// A bad option, or data that cannot be understood. ValueError.
struct InputError : Error {
  using Error::Error;
};

// The job cannot fit in memory. MemoryError.
struct MemoryError : Error {
  using Error::Error;
};

// Training left the range of float. FloatingPointError.
struct DivergenceError : Error {
  using Error::Error;
};

// The operating system refused a file. OSError, or the subclass that fits `code`.
struct FileError : Error {
  explicit FileError(std::string file, int error_number = errno)
      : Error(file, ": ", std::generic_category().message(error_number)),
        path(std::move(file)),
        code(error_number) {}

  std::string path;
  int code;
};

}  // namespace netemb
