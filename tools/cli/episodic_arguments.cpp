#include "cli/episodic_commands.hpp"
#include "cli/flags.hpp"

namespace ecphor::tools {
namespace {

constexpr const char* images_help = "Image files, folders of them, or .npy stacks of bytes";
constexpr const char* model_help = "The name of a shipped model, or a model file";
constexpr const char* json_help = "Print JSON";

void add_attention(CLI::App* flags, MemorizeOptions& options) {
  add_choice<Attention>(flags, "--attention", options.attention, "Which cells to keep [surprise]");
  flags->add_option("--bytes", options.bytes, "The most bytes that a trace may take")
      ->transform(whole(2));
  flags
      ->add_option("--threshold", options.threshold, "Stop when so few bits of surprise are hidden")
      ->check(number(0, 1e9));
  flags->add_option("--cells-per-step", options.cells_per_step, "Cells kept after each pass [1]")
      ->transform(whole(1));
}

void add_completion(CLI::App* flags, RecallOptions& options) {
  add_choice<Completion>(flags, "--completion", options.completion, "How to fill in cells [blend]");
  flags->add_option("--passes", options.passes, "For iterative and sampled completion [8]")
      ->transform(whole(1));
}

void add_seed(CLI::App* flags, std::uint64_t& seed) {
  flags->add_option("--seed", seed, "For whatever is random [0]")->transform(whole(0));
}

void add_remember(CLI::App& app) {
  const auto [flags, command] =
      add_command<RememberCommand>(app, "remember", "Add images to a store, making it if need be",
                                   "remember trip.store frames/ --keep 40");
  flags->add_option("STORE", command->store, "The store's file")->required();
  flags->add_option("IMAGE", command->images, images_help)->required();
  flags->add_option("--model", command->model,
                    std::string(model_help) + " [" + default_model + "]");
  flags->add_option("--capacity", command->capacity, "Of a new store, in episodes [1000000]")
      ->transform(whole(1));
  flags->add_option("--keep", command->attention.keep, "Cells to keep [a fifth]")
      ->transform(whole(0));
  flags->add_option("--mask", command->mask, "An image that is white on the cells to keep first");
  add_attention(flags, command->attention);
  add_seed(flags, command->attention.seed);
}

void add_recall(CLI::App& app) {
  const auto [flags, command] = add_command<RecallCommand>(
      app, "recall", "Rebuild episodes as PNG files", "recall trip.store --id 7 --out pictures");
  flags->add_option("STORE", command->store, "The store's file")->required();
  CLI::App* const which = flags->add_option_group("Episodes")->require_option(1);
  which->add_option("--id", command->ids, "An episode; may be repeated")
      ->allow_extra_args(false)
      ->transform(whole(0));
  which->add_flag("--all", command->all, "Every episode");
  flags->add_option("--out", command->out, "The folder for ID.png [recalled]");
  add_completion(flags, command->completion);
  add_seed(flags, command->completion.seed);
  flags->add_flag("--json", command->json, json_help);
}

void add_list(CLI::App& app) {
  const auto [flags, command] =
      add_command<ListCommand>(app, "list", "List a store's episodes", "list trip.store");
  flags->add_option("STORE", command->store, "The store's file")->required();
  flags->add_flag("--json", command->json, json_help);
}

void add_roundtrip(CLI::App& app) {
  const auto [flags, command] = add_command<RoundtripCommand>(
      app, "roundtrip", "Remember and recall images with no store, into .npy files",
      "roundtrip test.npy --model digits --keep 10,20,30 --out results");
  flags->add_option("IMAGE", command->images, images_help)->required();
  flags->add_option("--model", command->model, model_help);
  flags->add_option("--keep", command->keeps, "Cells to keep; several, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(whole(0));
  add_attention(flags, command->attention);
  add_completion(flags, command->completion);
  add_seed(flags, command->attention.seed);
  flags->add_flag("--logits", command->logits, "Also write logits.npy: each trace's, in 1/256 nat");
  flags->add_option("--out", command->out, "The folder for recalled.npy, tokens.npy and bytes.npy")
      ->required();
}

void add_prepare(CLI::App& app) {
  const auto [flags, command] = add_command<PrepareCommand>(
      app, "prepare", "Crop and shrink images as the library does, into one .npy stack",
      "prepare photos/ --size 64x64 --colours 3 -o photos.npy");
  flags->add_option("IMAGE", command->images, images_help)->required();
  flags->add_option("--size", command->size, "HEIGHTxWIDTH")
      ->required()
      ->delimiter('x')
      ->expected(2)
      ->allow_extra_args(false)
      ->transform(whole(1, 1024));
  flags->add_option("--colours", command->colours, "[3]")->check(CLI::IsMember({1, 3}));
  flags->add_flag("--recursive", command->recursive, "Also read the folders inside folders");
  flags->add_option("-o,--out", command->out, "The .npy file")->required();
}

void add_quantize(CLI::App& app) {
  const auto [flags, command] = add_command<QuantizeCommand>(
      app, "quantize", "Make an int8 model from a float checkpoint",
      "quantize run/model.safetensors --calibrate frames/ -o mine.ecm");
  flags->add_option("CHECKPOINT", command->checkpoint, "As training writes it")->required();
  flags->add_option("--calibrate", command->images, images_help)->required();
  flags->add_option("-o,--out", command->out, "The model file")->required();
  flags->add_flag("--json", command->json, json_help);
}

void add_info(CLI::App& app) {
  const auto [flags, command] = add_command<InfoCommand>(
      app, "info", "Show a model's sizes and this machine's instruction sets", "info digits");
  flags->add_option("MODEL", command->model, model_help);
  flags->add_flag("--json", command->json, json_help);
}

void add_bench(CLI::App& app) {
  const auto [flags, command] = add_command<BenchCommand>(
      app, "bench", "Time the library on one thread", "bench --only transformer");
  flags->add_option("--model", command->model, model_help);
  flags->add_option("--only", command->only, "Time only this work; may be repeated");
  flags->add_option("--memory", command->memory, "TRACESxWIDTH for retrieval [600x300]")
      ->delimiter('x')
      ->expected(2)
      ->transform(whole(1));
  flags->add_option("--seconds", command->seconds, "For each line [0.3]")->check(number(0, 3600));
  flags->add_flag("--json", command->json, json_help);
}

}  // namespace

void add_episodic_commands(CLI::App& app) {
  const auto [flags, demo] =
      add_command<DemoCommand>(app, "demo", "Show both kinds of memory at work", "demo --out demo");
  flags->add_option("--out", demo->out, "The folder for the picture [demo]");
  for (const auto add : {add_remember, add_recall, add_list, add_roundtrip, add_prepare,
                         add_quantize, add_info, add_bench}) {
    add(app);
  }
}

}  // namespace ecphor::tools
