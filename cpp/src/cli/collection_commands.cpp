// The subcommands of graphs.
#include "cli/subcommands.hpp"

namespace netemb::cli {

void graphs_command(Arguments& arguments) { arguments.dispatch({}); }

}  // namespace netemb::cli
