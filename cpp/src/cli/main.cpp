#include "cli/commands.hpp"

int main(int argc, char** argv) { return netemb::cli::run({argv, argv + argc}); }
