// Writing a file so that it is either whole or not there. The bytes go to a temporary file in the
// same folder, which `commit` syncs and renames over the target. Until then an earlier file is
// untouched, and an OutputFile that is dropped leaves nothing behind.
//
// Where the file system allows, the temporary file has no name until it is complete, so even a
// killed process leaves no litter. Elsewhere its name follows from the target's and its writer
// holds a lock on it, so the next write to that target removes an abandoned one.
//
// Pipes, devices, "-" and /dev/stdout cannot be replaced, and are written directly.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/options.hpp"
#include "netemb/io/descriptor.hpp"

namespace netemb {
namespace detail {

// Where the bytes written to a path end up.
struct Destination {
  std::filesystem::path file;          // absolute, and not a symbolic link
  std::optional<int> descriptor;       // one of the process's own, as for "-" and /dev/stdout
  std::optional<FileStatus> existing;  // what is there now

  bool is_stream() const { return descriptor || (existing && !S_ISREG(existing->st_mode)); }
};

// Throws if a plain write to `path` would fail at once. Opens nothing.
inline Destination find_destination(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty() || path.find('\0') != std::string::npos) {
    throw InputError("the output path is empty or holds a null character");
  }
  Destination found;
  std::error_code ignored;  // whatever these calls meet, the stat or the open that follows reports
  found.file = fs::absolute(path == "-" ? "/dev/fd/1" : path, ignored);
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    if (path == "-" || fs::equivalent(found.file.parent_path(), "/dev/fd", ignored)) {
      parse_option(found.descriptor, {path, ""}, found.file.filename().native());
      break;
    }
    if (!fs::is_symlink(found.file, ignored)) break;
    found.file = found.file.parent_path() / fs::read_symlink(found.file, ignored);
  }

  FileStatus status{};
  if ((found.descriptor ? fstat(*found.descriptor, &status) : stat(path.c_str(), &status)) != 0) {
    if (errno != ENOENT || !found.file.has_filename()) throw FileError(path);
    return found;
  }
  if (S_ISDIR(status.st_mode)) throw FileError(path, EISDIR);
  if (!found.descriptor && access(path.c_str(), W_OK) != 0) throw FileError(path);
  found.existing = status;
  return found;
}

}  // namespace detail

class OutputFile {
 public:
  explicit OutputFile(std::string path)
      : path_(std::move(path)), target_(detail::find_destination(path_)) {
    if (target_.descriptor) {
      file_ = detail::Descriptor(fcntl(*target_.descriptor, F_DUPFD_CLOEXEC, 0));
    } else if (target_.is_stream()) {
      file_ = detail::Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    } else {
      open_temporary();
    }
    if (!file_) throw FileError(path_);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  void write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > kBufferBytes) flush();
    if (bytes.size() >= kBufferBytes / 4) {
      flush();
      write_through(bytes);
    } else {
      buffer_ += bytes;
    }
  }

  void write(const void* data, std::size_t bytes) {
    write(std::string_view(static_cast<const char*>(data), bytes));
  }

  // Gets everything onto the disk without replacing the target. Of files that belong together,
  // sync all before committing any, so that a full disk cannot leave one new and one old.
  void sync() {
    flush();
    if (!target_.is_stream() && fsync(file_.get()) != 0 && errno != EINVAL) throw FileError(path_);
  }

  // Puts the file in place. Call it once, last.
  void commit() {
    sync();
    if (!target_.is_stream()) replace_target();
    file_ = detail::Descriptor();
  }

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{1} << 20;

  void flush() {
    write_through(buffer_);
    buffer_.clear();
  }

  void write_through(std::string_view bytes) {
    constexpr std::size_t kMaxWrite = std::size_t{1} << 30;  // macOS refuses 2 GiB at once
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.get(), bytes.data(), std::min(bytes.size(), kMaxWrite));
      if (written < 0 && errno != EINTR) throw FileError(path_);
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  std::string path_in_proc() const { return concat("/proc/self/fd/", file_.get()); }

  void open_temporary() {
    const mode_t mode = target_.existing ? target_.existing->st_mode & 0777 : 0666;
#ifdef O_TMPFILE
    file_ = detail::Descriptor(
        open(target_.file.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (file_ && access(path_in_proc().c_str(), F_OK) != 0) file_ = detail::Descriptor();
#endif
    if (file_) {
      flock(file_.get(), LOCK_EX);
    } else {
      name_temporary([&](const char* name) {
        file_ = detail::Descriptor(open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
        if (!file_) return false;
        flock(file_.get(), LOCK_EX);
        if (is_named(file_, name)) return true;
        errno = EEXIST;  // another writer took it for abandoned before it was locked
        return false;
      });
    }
    if (target_.existing) {
      // As far as this user and this file system allow.
      const auto owner = geteuid() == 0 ? target_.existing->st_uid : static_cast<uid_t>(-1);
      [[maybe_unused]] const int refused = fchown(file_.get(), owner, target_.existing->st_gid);
      fchmod(file_.get(), mode);
    }
  }

  static bool is_named(const detail::Descriptor& file, const char* name) {
    detail::FileStatus opened{};
    detail::FileStatus named{};
    return fstat(file.get(), &opened) == 0 && lstat(name, &named) == 0 &&
           detail::same_file(opened, named);
  }

  static void remove_if_abandoned(const char* name) {
    const detail::Descriptor file(open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && is_named(file, name)) unlink(name);
  }

  // Calls create(name) on the first of the target's temporary names that no live writer holds.
  template <class Create>
  void name_temporary(const Create& create) {
    const std::size_t key = std::hash<std::string>()(target_.file.filename().native());
    for (int slot = 0;; ++slot) {
      const auto name = target_.file.parent_path() / concat(".netemb-", key, '-', slot, ".tmp");
      remove_if_abandoned(name.c_str());
      if (create(name.c_str())) {
        temporary_ = name;
        return;
      }
      if (errno != EEXIST) throw FileError(path_);
    }
  }

  void replace_target() {
    if (temporary_.empty()) {
      const std::string unnamed = path_in_proc();
      name_temporary([&](const char* name) {
        return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
      });
    }
    if (rename(temporary_.c_str(), target_.file.c_str()) != 0) throw FileError(path_);
    temporary_.clear();
    // Makes the new name survive a power cut, where folders can be synced.
    const detail::Descriptor folder(open(target_.file.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (folder) fsync(folder.get());
  }

  std::string path_;  // as given, for messages
  detail::Destination target_;
  detail::Descriptor file_;
  std::filesystem::path temporary_;  // empty while the temporary file has no name
  std::string buffer_;
};

// Refuses, before any work, a path that cannot be written or that is one of the `inputs`, by
// whatever name. "-" is standard output as `path`, and standard input among `inputs`.
inline void check_output_path(const std::string& path,
                              const std::vector<std::string>& inputs = {}) {
  const detail::Destination target = detail::find_destination(path);
  if (target.existing && S_ISREG(target.existing->st_mode)) {
    for (const std::string& input : inputs) {
      detail::FileStatus status{};
      const int missing =
          input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status);
      if (missing == 0 && detail::same_file(status, *target.existing)) {
        throw InputError(path, ": writing there would overwrite the input; choose another path");
      }
    }
  }
  // A pipe is not tried, because closing it would end its reader's input.
  if (!target.is_stream()) const OutputFile trial(path);
}

}  // namespace netemb
