#include "cli/arguments.hpp"

#include <csignal>
#include <cstdio>

#include "cli/flags.hpp"
#include "cli/host.hpp"

namespace ecphor::tools {

int run_command_line(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  CLI::App app("ecphor: associative and episodic memory in a fixed footprint", "ecphor");
  app.require_subcommand(1);
  app.set_version_flag("--version", "ecphor " ECPHOR_VERSION);
  add_episodic_commands(app);
  add_associative_commands(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const UsageError& error) {
    fmt::print(stderr, "ecphor: {}\n", error.what());
    return 2;
  }
  flush_results();
  return 0;
}

}  // namespace ecphor::tools
