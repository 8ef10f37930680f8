// Runs the golden cases on the instruction sets that are named, or else on all that this CPU has.
// "=NAME" also insists that NAME is the one that the library picks by itself.
#include <array>

#include "golden/golden.hpp"
#include "golden/print.hpp"

namespace ecphor::golden {
namespace {

alignas(Arena::step) std::array<std::byte, Rig::room_bytes> room;

void run_cases(Isa isa, Tally& tally) {
  print(isa.name(), "\n");
  for (const Case& each : cases()) {
    const std::uint32_t checksum = each.run({room, isa});
    tally.note(each.name, checksum == each.checksum);
    if (checksum != each.checksum) print("        got ", checksum, ", not ", each.checksum, "\n");
  }
}

void run_named(std::string_view name, Tally& tally) {
  const bool fastest = name.starts_with('=');
  if (fastest) name.remove_prefix(1);
  const auto isa = Isa::named(name);
  if (isa && (!fastest || name == Isa().name())) return run_cases(*isa, tally);
  tally.note(name, false);
  print("        this CPU's fastest is ", Isa().name(), "\n");
}

}  // namespace
}  // namespace ecphor::golden

int main(int argc, char** argv) {
  using namespace ecphor::golden;
  Tally tally;
  for (int i = 1; i < argc; ++i) run_named(argv[i], tally);
  for (std::size_t index = 0; argc <= 1 && index < ecphor::Isa::count(); ++index) {
    run_cases(ecphor::Isa::at(index), tally);
  }
  return tally.finish();
}
