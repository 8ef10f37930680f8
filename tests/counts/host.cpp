// The host's side of episodes.hpp. Usage: counts-host write FILE | check FILE
#include <array>
#include <string_view>

#include "counts/episodes.hpp"

namespace ecphor::golden {
namespace {

alignas(Arena::step) std::array<std::byte, Rig::room_bytes> room;

bool write_store(Bench& bench, const char* path) {
  Episodes episodes(bench);
  episodes.format();
  Store store = episodes.open();
  for (std::size_t each = 0; each < Episodes::from_host; ++each) {
    bench.briefly(
        [&] { must(store.remember(episodes.frame(each), Episodes::by_glance).status()); });
  }
  return episodes.save(path);
}

/// Whether the store is sound, and the board's frame finds the episode that the board wrote.
bool check_store(Bench& bench, const char* path) {
  Episodes episodes(bench);
  if (!episodes.load(path)) return false;
  Store store = episodes.open();
  const Recognition found = *store.search(episodes.frame(Episodes::from_host));
  return store.size() == Episodes::from_host + 1 && store.damaged() == 0 && found.familiar &&
         found.best[0].episode.tag == Episodes::board_tag;
}

}  // namespace
}  // namespace ecphor::golden

int main(int argc, char** argv) {
  using namespace ecphor::golden;
  if (argc != 3) return 2;
  Bench bench({room});
  const auto action = std::string_view(argv[1]) == "write" ? write_store : check_store;
  return action(bench, argv[2]) ? 0 : 1;
}
