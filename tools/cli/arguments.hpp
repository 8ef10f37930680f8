// From the command line to a command.
#pragma once

namespace ecphor::tools {

/// Returns 0 when done and 2 for wrong usage. Bad input throws.
int run_command_line(int argc, char** argv);

}  // namespace ecphor::tools
