// The subcommands of kg.
#include "cli/subcommands.hpp"

namespace netemb::cli {

void kg_command(Arguments& arguments) { arguments.dispatch({}); }

}  // namespace netemb::cli
