// The command line, shared by netemb_cli and the `netemb` script.
#pragma once

#include <string>
#include <vector>

namespace netemb::cli {

// Runs the command in `words`, the first of which is the program's name. Returns the exit status.
int run(std::vector<std::string> words);

}  // namespace netemb::cli
