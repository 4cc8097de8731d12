// OutputFile and check_output_path: nothing is lost, and nothing is left behind.
#include "netemb/io/output_file.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <string>

#include "temp_folder.hpp"

using namespace netemb;
using namespace netemb::testing;
namespace fs = std::filesystem;
using Names = std::set<std::string>;

namespace {

void replace(const std::string& path, const std::string& bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

template <class Action>
int error_code_of(const Action& action) {
  try {
    action();
  } catch (const FileError& error) {
    return error.code;
  }
  return 0;
}

// The wait status of a child process that runs `action` and exits with its result.
template <class Action>
int status_of_child(const Action& action) {
  const pid_t child = fork();
  if (child == 0) _exit(action());
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("small and large writes arrive in order, and only on commit") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  OutputFile file(folder / "a");
  std::string expected;
  for (const std::size_t size : {1, 0, 200'000, 3'000'000, 7, 250'000, 250'000, 250'000, 300'000}) {
    const std::string piece(size, static_cast<char>('a' + expected.size() % 26));
    file.write(piece);
    expected += piece;
  }
  file.sync();
  CHECK(read_file(folder / "a") == "old");
  file.commit();
  CHECK((read_file(folder / "a") == expected));
  CHECK(folder.names() == Names{"a"});
}

TEST_CASE("a full disk leaves the earlier file and no litter") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  const int status = status_of_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    return error_code_of([&] { replace(folder / "a", std::string(5000, 'x')); });
  });
  CHECK(WEXITSTATUS(status) == EFBIG);
  CHECK(read_file(folder / "a") == "old");
  CHECK(folder.names() == Names{"a"});
}

TEST_CASE("killed writers do not pile up temporary files") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  for (int round = 0; round < 5; ++round) {
    const int status = status_of_child([&] {
      OutputFile file(folder / "a");
      file.write("half");
      file.sync();
      return raise(SIGKILL);
    });
    CHECK(WIFSIGNALED(status));
    CHECK(folder.names().size() <= 2);
    CHECK(read_file(folder / "a") == "old");
  }
  replace(folder / "a", "new");
  CHECK(folder.names() == Names{"a"});
}

TEST_CASE("of two writers to one path, the last to commit wins") {
  const TempFolder folder;
  OutputFile first(folder / "a");
  first.write("first");
  first.sync();
  replace(folder / "a", "second");
  CHECK(read_file(folder / "a") == "second");
  first.commit();
  CHECK(read_file(folder / "a") == "first");
  CHECK(folder.names() == Names{"a"});
}

TEST_CASE("links are followed, and permissions kept") {
  const TempFolder folder;
  fs::create_symlink("target", folder / "link");
  replace(folder / "link", "made");
  CHECK(read_file(folder / "target") == "made");
  const auto mode = static_cast<fs::perms>(0660);
  fs::permissions(folder / "target", mode);
  replace(folder / "link", "again");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(folder / "target") == "again");
  CHECK(fs::status(folder / "target").permissions() == mode);
}

TEST_CASE("the longest name works") {
  const TempFolder folder;
  replace(folder / std::string(255, 'n'), "x");
  CHECK(read_file(folder / std::string(255, 'n')) == "x");
}

TEST_CASE("a named pipe is written to, not replaced") {
  const TempFolder folder;
  const std::string path = folder / "pipe";
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  check_output_path(path);  // must not wait for a reader
  const detail::Descriptor reader(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  replace(path, "abc");
  std::string got(3, ' ');
  CHECK(read(reader.get(), got.data(), got.size()) == 3);
  CHECK(got == "abc");
  CHECK(fs::is_fifo(path));
}

TEST_CASE("standard output keeps appending to the file behind it") {
  const TempFolder folder;
  write_file(folder / "log", "old ");
  const int status = status_of_child([&] {
    dup2(open((folder / "log").c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    return error_code_of([] {
      replace("-", "dash ");
      replace("/dev/stdout", "device");
    });
  });
  CHECK(status == 0);
  CHECK(read_file(folder / "log") == "old dash device");
}

TEST_CASE("check_output_path refuses what cannot be written") {
  const TempFolder folder;
  const auto code = [&](const char* name) {
    return error_code_of([&] { check_output_path(folder / name); });
  };
  write_file(folder / "file", "x");
  fs::create_symlink("loop", folder / "loop");
  CHECK(code("new") == 0);
  CHECK(code("file") == 0);
  CHECK(code("missing/new") == ENOENT);
  CHECK(code("missing/") == ENOENT);
  CHECK(code(".") == EISDIR);
  CHECK(code("file/new") == ENOTDIR);
  CHECK(code("loop") == ELOOP);
  CHECK_THROWS_AS(check_output_path(""), InputError);
  CHECK(folder.names() == Names{"file", "loop"});
  if (geteuid() != 0) {
    fs::permissions(folder / "file", fs::perms::owner_read);
    fs::create_directory(folder / "locked");
    fs::permissions(folder / "locked", fs::perms::owner_read | fs::perms::owner_exec);
    CHECK(code("file") == EACCES);
    CHECK(code("locked/new") == EACCES);
  }
}

TEST_CASE("check_output_path knows an input by any name") {
  const TempFolder folder;
  write_file(folder / "edges", "a b");
  fs::create_symlink("edges", folder / "soft");
  fs::create_hard_link(folder / "edges", folder / "hard");
  for (const char* name : {"edges", "./edges", "soft", "hard"}) {
    CHECK_THROWS_AS(check_output_path(folder / name, {folder / "gone", folder / "edges"}),
                    InputError);
  }
  CHECK_NOTHROW(check_output_path(folder / "other", {folder / "edges"}));
}
