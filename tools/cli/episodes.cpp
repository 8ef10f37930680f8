// remember, recall and list.
#include <algorithm>

#include "cli/attention_limits.hpp"
#include "cli/episodic_commands.hpp"
#include "cli/output.hpp"
#include "cli/store_file.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

constexpr std::uint32_t default_capacity = 1'000'000;

/// What `remember` reads, checked against a model before the store is touched.
struct Frames {
  Frames(const RememberCommand& command, LoadedModel& model)
      : options(command.attention), images(read_images(command.images, model.shape().image())) {
    const Shape& shape = model.shape();
    check_limits(shape, options);
    if (!command.mask.empty()) {
      mask = read_images({&command.mask, 1}, {shape.grid_height, shape.grid_width, 1}).pixels;
      for (std::uint8_t& cell : mask) cell /= 128;
      options.mask = {mask.data(), {shape.grid_height, shape.grid_width}};
    }
    if (model.engine().begin(images[0], options) != Status::ok) {
      throw file_error(command.mask, "it marks more cells than --keep or --bytes allows");
    }
  }

  MemorizeOptions options;
  ImageStack images;
  std::vector<std::uint8_t> mask;
};

}  // namespace

void run(const RememberCommand& command) {
  std::optional<LoadedModel> wanted;
  std::optional<Frames> input;
  const bool is_new = !StoreFile::exists(command.store);
  if (is_new || command.model)
    wanted.emplace(LoadedModel::named(command.model.value_or(default_model)));
  if (is_new) {
    input.emplace(command, *wanted);
    StoreFile::create(command.store, wanted->model(), command.capacity.value_or(default_capacity));
  }

  StoreFile store(command.store, StoreFile::Access::write);
  LoadedModel& model = store.model();
  if (wanted && !std::ranges::equal(wanted->model().bytes(), model.model().bytes())) {
    throw file_error(command.store, "this store was made with another model; leave out --model");
  }
  if (command.capacity.value_or(store.capacity()) != store.capacity()) {
    throw file_error(command.store, "its capacity is fixed at {} episodes", store.capacity());
  }
  if (!input) input.emplace(command, model);

  std::vector<std::byte> trace(max_trace_bytes(model.shape()));
  for (std::size_t index = 0; index < input->images.size(); ++index, ++input->options.seed) {
    const std::string& name = input->images.names[index];
    const Memorized kept =
        check(model.engine().memorize(input->images[index], trace, input->options), name);
    const std::uint32_t id = store.append(std::span(trace).first(kept.bytes));
    fmt::print("{} {} bytes, {} cells, {:.0f} bits of surprise, {:?}\n", id, kept.bytes, kept.cells,
               kept.surprise, name);
    flush_results();
  }
}

void run(const RecallCommand& command) {
  StoreFile store(command.store, StoreFile::Access::read);
  const std::vector<Log::Record> all = store.records();
  std::vector<Log::Record> records = command.all ? all : std::vector<Log::Record>();
  for (const std::uint32_t id : command.ids) {
    const auto found = std::ranges::find(all, id, &Log::Record::id);
    if (found == all.end()) throw file_error(command.store, "no episode has the id {}", id);
    records.push_back(*found);
  }
  make_folder(command.out);

  Json results = Json::array();
  Picture picture(store.model().shape().image());
  Progress progress("recalling");
  for (const Log::Record& record : records) {
    check(store.model().engine().recall(store.trace(record), picture.view(), command.completion),
          fmt::format("{}: episode {}", command.store.string(), record.id));
    const Path path = command.out / fmt::format("{}.png", record.id);
    refuse_to_overwrite(path, {&command.store, 1});
    write_png(path, picture);
    results.push_back({{"id", record.id}, {"familiar", true}, {"image", path.string()}});
    if (command.json) {
      progress.show(static_cast<double>(results.size()) / static_cast<double>(records.size()));
    } else {
      fmt::print("{} {}\n", record.id, path.string());
    }
  }
  if (command.json) print_json({{"results", results}});
}

void run(const ListCommand& command) {
  const StoreFile store(command.store, StoreFile::Access::read);
  Json episodes = Json::array();
  for (const Log::Record& record : store.records()) {
    episodes.push_back({{"id", record.id}, {"trace_bytes", record.bytes}});
    if (!command.json) fmt::print("{} {} bytes\n", record.id, record.bytes);
  }
  if (command.json) print_json({{"episodes", episodes}, {"capacity", store.capacity()}});
}

}  // namespace ecphor::tools
