// The bytes of a file or of standard input ("-"), unpacked if they are gzip.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "netemb/base/error.hpp"

namespace netemb {

// Damaged gzip data. The message is the cause alone, for the reader to say where it is.
struct GzipError : InputError {
  using InputError::InputError;
};

class ByteSource {
 public:
  explicit ByteSource(const std::string& path) : name_(path == "-" ? "standard input" : path) {
    if (path.find('\0') != std::string::npos) throw InputError("a path cannot hold a null byte");
    const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw FileError(name_);
    struct stat status = {};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
    file_.reset(gzdopen(descriptor, "rb"));
    if (!file_) {
      close(descriptor);
      throw MemoryError("no memory to read ", name_);
    }
    gzbuffer(file_.get(), 1 << 15);
  }

  // Fills `out` unless the input ends first. Returns how many bytes it wrote, 0 at the end.
  std::size_t read(char* out, std::size_t capacity) {
    const int count = gzread(file_.get(), out, std::min<std::size_t>(capacity, 1 << 30));
    const int error_number = errno;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw FileError(name_, error_number);
    if (status != Z_OK) fault_ = status;  // zlib 1.3.2 forgets a truncation at the next read
    if (count > 0) return count;
    if (fault_ == Z_BUF_ERROR) throw GzipError("the gzip data is truncated");
    if (fault_ != Z_OK) throw GzipError("the gzip data is damaged");
    return 0;
  }

  const std::string& name() const { return name_; }

  // Both count bytes as stored. The size of a pipe is 0.
  std::uint64_t size() const { return size_; }
  std::uint64_t position() const { return size_ > 0 ? gzoffset(file_.get()) : gztell(file_.get()); }

 private:
  struct Close {
    void operator()(gzFile file) const { gzclose_r(file); }
  };

  std::string name_;
  std::uint64_t size_ = 0;
  int fault_ = Z_OK;
  std::unique_ptr<gzFile_s, Close> file_;
};

}  // namespace netemb
