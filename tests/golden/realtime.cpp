// The golden cases, and a user of the xtensor interface, under RealtimeSanitizer. It ends the
// program at any allocation, lock or system call in a function that is marked as non-blocking.
#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "golden/bench.hpp"
#include "golden/print.hpp"

/// In footprint/user.cpp.
float use_ecphor(std::span<const std::byte> model, std::span<std::byte> arena);

namespace ecphor::golden {
namespace {

alignas(Arena::step) std::array<std::byte, Rig::room_bytes> shelf;
alignas(Arena::step) std::array<std::byte, Rig::room_bytes> room;

bool in_real_time(FunctionRef<bool()> work) noexcept [[clang::nonblocking]] { return work(); }

}  // namespace
}  // namespace ecphor::golden

int main(int argc, char** argv) {
  using namespace ecphor::golden;
  if (argc > 1 && std::string_view(argv[1]) == "--allocate") {
    return in_real_time([] { return std::vector<int>(1).empty(); }) ? 1 : 0;
  }

  Bench reader({shelf});
  std::map<std::string_view, ecphor::Model> models;
  for (const char* name : {"camera", "digits", "photos"})
    models.emplace(name, reader.shipped(name));
  const auto find = [&](const char* name) { return models.at(name).bytes(); };

  Tally tally;
  tally.note("xtensor arrays", in_real_time([&] { return use_ecphor(find("digits"), room) != 0; }));
  for (const Case& each : cases()) {
    tally.note(each.name, in_real_time([&] {
                 return each.run({.room = room, .find_model = find}) == each.checksum;
               }));
  }
  return tally.finish();
}
