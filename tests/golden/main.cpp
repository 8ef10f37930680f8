// Runs the golden cases on the instruction sets that are named, or else on all that this CPU has.
// "=NAME" also insists that NAME is the one that the library picks by itself.
#include <array>

#include "golden/golden.hpp"
#include "golden/print.hpp"

namespace ecphor::golden {
namespace {

alignas(Arena::step) std::array<std::byte, Rig::room_bytes> room;

struct Tally {
  unsigned passed = 0;
  unsigned failed = 0;

  void run_cases(Isa isa) {
    for (const Case& each : cases()) {
      print(isa.name(), ": ", each.name);
      const std::uint32_t checksum = each.run({room, isa});
      if (checksum != each.checksum) print(" FAILED: got ", checksum, " for ", each.checksum);
      print("\n");
      ++(checksum == each.checksum ? passed : failed);
    }
  }

  void run_named(std::string_view name) {
    const bool fastest = name.starts_with('=');
    if (fastest) name.remove_prefix(1);
    const auto isa = Isa::named(name);
    if (isa && (!fastest || name == Isa().name())) return run_cases(*isa);
    print(name, " FAILED: this CPU's fastest is ", Isa().name(), "\n");
    ++failed;
  }
};

}  // namespace
}  // namespace ecphor::golden

int main(int argc, char** argv) {
  ecphor::golden::Tally tally;
  for (int i = 1; i < argc; ++i) tally.run_named(argv[i]);
  for (std::size_t index = 0; argc <= 1 && index < ecphor::Isa::count(); ++index) {
    tally.run_cases(ecphor::Isa::at(index));
  }
  ecphor::golden::print(tally.passed, " passed, ", tally.failed, " failed\n");
  return tally.failed == 0 ? 0 : 1;
}
