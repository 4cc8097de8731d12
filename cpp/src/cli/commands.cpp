#include "cli/commands.hpp"

int netemb::cli::run(std::vector<std::string> /*words*/) { return 2; }
