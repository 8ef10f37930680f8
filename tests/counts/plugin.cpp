// A QEMU plugin that counts the instructions from each call of start_counting to the next of
// stop_counting. It prints the count, and then each function that has a hundredth of it.
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <map>
#include <string>

// The little that it needs of QEMU's plugin interface, whose header Debian does not ship.
extern "C" {
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*)(std::uint64_t, void* block));
void qemu_plugin_register_vcpu_tb_exec_cb(void* block, void (*)(unsigned, void*), int, void* data);
std::size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, std::size_t index);
const char* qemu_plugin_insn_symbol(const void* instruction);
}

namespace {

struct Block {
  std::uint64_t instructions;
  std::uint64_t* tally;  ///< Of its function.
};

std::map<std::string, std::uint64_t> functions;
std::deque<Block> blocks;

void start(unsigned, void*) {
  for (auto& [name, tally] : functions) tally = 0;
}

void stop(unsigned, void*) {
  std::uint64_t total = 0;
  for (const auto& [name, tally] : functions) total += tally;
  std::printf("instructions %" PRIu64 "\n", total);
  for (const auto& [name, tally] : functions) {
    if (100 * tally >= total) std::printf("  %10" PRIu64 " %s\n", tally, name.c_str());
  }
  std::fflush(stdout);
}

void count(unsigned, void* data) {
  const Block& block = *static_cast<const Block*>(data);
  *block.tally += block.instructions;
}

void translate(std::uint64_t, void* block) {
  const char* const symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
  const std::string name = symbol == nullptr ? "?" : symbol;
  blocks.push_back({qemu_plugin_tb_n_insns(block), &functions[name]});
  const auto action = name == "start_counting" ? start : name == "stop_counting" ? stop : count;
  qemu_plugin_register_vcpu_tb_exec_cb(block, action, 0, &blocks.back());
}

}  // namespace

extern "C" {

int qemu_plugin_version = 1;

int qemu_plugin_install(std::uint64_t id, const void*, int, char**) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
  return 0;
}
}
