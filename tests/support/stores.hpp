// Stores for tests.
#pragma once

#include <map>

#include "ecphor/store.hpp"
#include "quantizer/adapt.hpp"
#include "support/flash.hpp"
#include "support/models.hpp"

namespace ecphor::tests {

/// A random model with cue tables.
inline Bytes adapted_model(const Shape& shape, bool places = false) {
  Random random(5);
  const auto [height, width, colours] = shape.image();
  const tools::ImageStack images{shape.image(), std::vector<std::string>(12),
                                 random_bytes(12 * height * width * colours, random)};
  const Bytes weights = random_model(shape, 6);
  return tools::adapt(must(Model::open(weights)), images, {.places = places}, {});
}

/// A store with an engine and a buffer of its own, of exactly the size that it asks for.
class Opened {
 public:
  Opened(const Bytes& model, Medium& medium, Footprint footprint = Footprint::small, Isa isa = {})
      : engine(model, isa),
        buffer_(static_cast<std::size_t>(Store::buffer_bytes(
                    engine.shape(), must(Store::shape_of(medium)), medium.geometry(), footprint)),
                std::byte{0xcd}),
        store_(must(Store::open(medium, *engine.operator->(), buffer_))) {}

  Store* operator->() { return &store_; }

  /// Each episode's time and tag, by its id.
  using Contents = std::map<EpisodeId, std::pair<std::uint64_t, std::int32_t>>;
  Contents contents() {
    Contents all;
    while (all.size() < store_.size()) {
      if (const auto each = store_.episode(store_.id_at(all.size())))
        all[each->id] = {each->time, each->tag};
    }
    return all;
  }

  EpisodeId add(const Pixels& pixels, const RememberOptions& options = {}) {
    return must(store_.remember(engine.view(pixels), options)).stored.value().id;
  }

  Pixels recall(EpisodeId id, const GistOptions& options = {}) {
    Pixels pixels = engine.blank();
    must(store_.recall(id, {pixels.data(), engine.shape().image()}, options));
    return pixels;
  }

  Running engine;

 private:
  Bytes buffer_;
  Store store_;
};

/// The smallest flash that holds such a store, formatted.
inline Flash flash_for(const Bytes& bytes, const StoreShape& shape, std::uint32_t word = 4,
                       std::uint32_t sector = 4096) {
  const Model model = must(Model::open(bytes));
  Flash flash({static_cast<std::uint32_t>(Store::medium_bytes(model.shape(), shape, word, sector)),
               word, sector});
  must(Store::format(flash, model, shape));
  return flash;
}

class Looking {
 public:
  explicit Looking(Running& engine, const CueOptions& options = {})
      : buffer_(Cue::bytes(engine.shape(), options), std::byte{0xcd}),
        cue_(must(Cue::create(*engine.operator->(), buffer_, options))) {}

  Cue* operator->() { return &cue_; }
  Cue& operator*() { return cue_; }

 private:
  Bytes buffer_;
  Cue cue_;
};

}  // namespace ecphor::tests
