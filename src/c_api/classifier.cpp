#include "ecphor/classifier.hpp"

#include "c_api/retrieval.hpp"

ECPHOR_HANDLE(classifier, ecphor::Classifier);

namespace ecphor::c {
namespace {

std::pair<ClassifierShape, ClassifierOptions> read(Arguments& take,
                                                   const ecphor_classifier_options* given) {
  take.pointers(given);
  const auto all = take.options(given, ecphor_classifier_defaults);
  take.require(MemoryShape{all.capacity, all.width}.check());
  return {{all.capacity, all.width, all.classes},
          {.standardize_over = all.standardize_over,
           .decay = all.decay,
           .overwrite_oldest = all.overwrite_oldest != 0}};
}

}  // namespace

extern "C" {

ecphor_status ecphor_classifier_defaults(ecphor_classifier_options* options, uint32_t size) {
  constexpr ClassifierOptions usual;
  return fill(
      options, size,
      {0, 0, 0, 0, narrow(usual.standardize_over), usual.decay, number(usual.overwrite_oldest)});
}

ecphor_status ecphor_classifier_bytes(const ecphor_classifier_options* options, uint64_t* bytes) {
  Arguments take;
  take.pointers(bytes);
  const ClassifierShape shape = read(take, options).first;
  return take ? give_bytes(bytes, Classifier::bytes(shape)) : take.fault();
}

ecphor_status ecphor_classifier_create(const ecphor_classifier_options* options,
                                       const ecphor_retrieve_options* retrieval,
                                       const ecphor_choice* choice, void* buffer, uint64_t bytes,
                                       ecphor_classifier** classifier) {
  Arguments take;
  auto [shape, settings] = read(take, options);
  settings.retrieval = read(take, retrieval);
  settings.choice = read(take, choice);
  const auto room = take.room(buffer, bytes, classifier);
  if (!take) return take.fault();
  return room.hand_over(Classifier::create(shape, room.rest(), settings), classifier);
}

ecphor_status ecphor_classifier_predict(ecphor_classifier* classifier, const float* features,
                                        uint32_t width, float* probabilities, uint32_t classes,
                                        int32_t* label, ecphor_retrieval* retrieval) {
  Arguments take;
  auto* const self = take.object(classifier);
  const Vector from = take.array(features, width);
  const MutableVector to = take.array(probabilities, classes);
  take.pointers(label);
  return take ? give_decision(label, retrieval, self->predict(from, to)) : take.fault();
}

ecphor_status ecphor_classifier_learn(ecphor_classifier* classifier, const float* features,
                                      uint32_t width, int32_t label, float strength) {
  Arguments take;
  auto* const self = take.object(classifier);
  const Vector trial = take.array(features, width);
  return take ? number(self->learn(trial, label, strength)) : take.fault();
}

ecphor_status ecphor_classifier_store(ecphor_classifier* classifier, const float* features,
                                      uint32_t width, int32_t label, float strength) {
  Arguments take;
  auto* const self = take.object(classifier);
  const Vector trial = take.array(features, width);
  return take ? number(self->store(trial, label, strength)) : take.fault();
}

ecphor_status ecphor_classifier_tune(ecphor_classifier* classifier, uint32_t trials) {
  Arguments take;
  auto* const self = take.object(classifier);
  return take ? number(self->tune(trials)) : take.fault();
}

ecphor_status ecphor_classifier_beta(const ecphor_classifier* classifier, float* beta) {
  Arguments take;
  const auto* const self = take.object(classifier);
  take.pointers(beta);
  return take ? give(beta, self->beta()) : take.fault();
}

ecphor_status ecphor_classifier_image_bytes(const ecphor_classifier* classifier, uint64_t* bytes) {
  Arguments take;
  const auto* const self = take.object(classifier);
  take.pointers(bytes);
  return take ? give(bytes, self->image_bytes()) : take.fault();
}

ecphor_status ecphor_classifier_save(const ecphor_classifier* classifier, void* image,
                                     uint64_t image_bytes) {
  Arguments take;
  const auto* const self = take.object(classifier);
  const auto to = take.bytes(image, image_bytes);
  return take ? number(self->save(to).status()) : take.fault();
}

ecphor_status ecphor_classifier_load(ecphor_classifier* classifier, const void* image,
                                     uint64_t image_bytes) {
  Arguments take;
  auto* const self = take.object(classifier);
  const auto from = take.bytes(image, image_bytes);
  return take ? number(self->load(from)) : take.fault();
}

}  // extern "C"
}  // namespace ecphor::c
