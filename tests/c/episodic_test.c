#include "check.h"

static void a_frame_is_cropped_and_averaged(void) {
  DEFAULTS(ecphor_frame_layout, layout, ecphor_frame_layout_defaults);
  const uint8_t frame[2][5] = {{255, 10, 20, 255, 0}, {255, 30, 40, 255, 0}};
  uint8_t pixel[3] = {0};
  layout.width = 4;
  layout.height = 2;
  layout.stride = 5;
  OK(ecphor_fit_frame(frame, sizeof frame, &layout, pixel, 1, 1, 1));
  CHECK(pixel[0] == 25);

  const ecphor_region part = {2, 0, 2, 2};
  ecphor_region region;
  OK(ecphor_fit_region(&part, &layout, 2, 2, &region));
  CHECK(region.x == 1 && region.y == 0 && region.width == 1 && region.height == 2);

  layout.width = layout.height = 1;
  layout.format = ECPHOR_PIXELS_BGR;
  OK(ecphor_fit_frame(frame, sizeof frame, &layout, pixel, 1, 1, 3));
  CHECK(pixel[0] == 20 && pixel[1] == 10 && pixel[2] == 255);
  layout.format = 256;
  GIVES(ECPHOR_BAD_OPTION, ecphor_fit_frame(frame, sizeof frame, &layout, pixel, 1, 1, 3));
}

static void a_damaged_or_misaligned_model_is_refused(void) {
  const Model model = shipped_model("digits");
  uint8_t* const odd = memcpy(buffer_of(model.size), model.bytes, (size_t)model.size);
  uint8_t* const damaged = memcpy(aligned_buffer_of(model.size), odd, (size_t)model.size);
  uint64_t bytes = 0;
  damaged[1000] ^= 1U;
  GIVES(ECPHOR_MISALIGNED, ecphor_engine_bytes(odd, model.size, &bytes));
  GIVES(ECPHOR_BAD_CHECKSUM, ecphor_engine_bytes(damaged, model.size, &bytes));
  GIVES(ECPHOR_TRUNCATED, ecphor_engine_bytes(model.bytes, model.size - 1, &bytes));
}

static void a_trace_of_every_cell_recalls_what_the_decoder_draws(void) {
  ecphor_model_info info;
  ecphor_engine* const engine = engine_on(shipped_model("digits"), &info);
  const uint32_t cells = info.grid_height * info.grid_width;
  const uint32_t size = info.image_bytes;
  const uint8_t* const image = scene(&info, 1);
  CHECK(size == cells * 16 && size == info.height * info.width * info.colours);

  DEFAULTS(ecphor_memorize_options, options, ecphor_memorize_defaults);
  options.attention = ECPHOR_ATTENTION_GLANCE;
  options.keep = (int32_t)cells;
  void* const trace = buffer_of(info.max_trace_bytes);
  uint8_t* const recalled = buffer_of(size);
  ecphor_memorized kept;
  OK(ecphor_engine_memorize(engine, image, size, trace, info.max_trace_bytes, &options, &kept));
  GIVES(ECPHOR_WRONG_SHAPE,
        ecphor_engine_recall(engine, trace, kept.bytes, recalled, size - 1, NULL));
  OK(ecphor_engine_recall(engine, trace, kept.bytes, recalled, size, NULL));

  int16_t* const codes = aligned_buffer_of(cells * sizeof *codes);
  uint8_t* const decoded = memset(buffer_of(size), 0, size);
  GIVES(ECPHOR_WRONG_SHAPE, ecphor_engine_encode(engine, image, size, codes, cells - 1));
  OK(ecphor_engine_encode(engine, image, size, codes, cells));
  OK(ecphor_engine_decode(engine, codes, cells, decoded, size));
  CHECK(kept.cells == cells && kept.surprise > 0 && memcmp(recalled, decoded, size) == 0);
}

static void attending_step_by_step_gives_the_same_trace(void) {
  ecphor_model_info info;
  ecphor_engine* const engine = engine_on(shipped_model("digits"), &info);
  const uint8_t* const image = scene(&info, 2);
  DEFAULTS(ecphor_memorize_options, options, ecphor_memorize_defaults);
  uint8_t at_once[26];
  uint8_t in_steps[26];
  ecphor_memorized kept;
  int32_t done = 0;
  options.bytes = sizeof at_once;
  options.cells_per_step = 5;
  GIVES(ECPHOR_OUT_OF_ORDER, ecphor_engine_attend(engine, &done));
  OK(ecphor_engine_memorize(engine, image, info.image_bytes, at_once, 26, &options, &kept));
  uint64_t bytes = 0;
  OK(ecphor_engine_cache_bytes(engine, &bytes));
  OK(ecphor_engine_use_cache(engine, buffer_of(bytes), bytes));
  OK(ecphor_engine_begin(engine, image, info.image_bytes, &options));
  while (!done) OK(ecphor_engine_attend(engine, &done));
  OK(ecphor_engine_pack(engine, in_steps, 26, NULL));
  CHECK(kept.bytes == 26 && kept.cells == 20 && memcmp(at_once, in_steps, 26) == 0);
}

static void masks_and_seeds_reach_the_engine(void) {
  ecphor_model_info info;
  ecphor_engine* const engine = engine_on(shipped_model("digits"), &info);
  const uint32_t size = info.image_bytes;
  const size_t cells = (size_t)info.grid_height * info.grid_width;
  DEFAULTS(ecphor_memorize_options, options, ecphor_memorize_defaults);
  options.mask = memset(memset(buffer_of(cells), 0, cells), 1, 3);
  options.mask_height = info.grid_height;
  options.mask_width = info.grid_width;
  uint8_t trace[128];
  ecphor_memorized kept;
  OK(ecphor_engine_memorize(engine, scene(&info, 3), size, trace, sizeof trace, &options, &kept));
  CHECK(kept.cells == 3);
  options.keep = -2;
  GIVES(ECPHOR_BAD_OPTION, ecphor_engine_begin(engine, scene(&info, 3), size, &options));

  DEFAULTS(ecphor_recall_options, recall, ecphor_recall_defaults);
  uint8_t* const pictures[] = {buffer_of(size), buffer_of(size), buffer_of(size)};
  recall.completion = ECPHOR_COMPLETION_SAMPLED;
  recall.passes = 2;
  for (uint64_t i = 0; i < 3; ++i) {
    recall.seed = i / 2 << 40U;
    OK(ecphor_engine_recall(engine, trace, kept.bytes, pictures[i], size, &recall));
  }
  CHECK(memcmp(pictures[0], pictures[1], size) == 0 && memcmp(pictures[0], pictures[2], size) != 0);
}

void episodic_tests(void) {
  RUN(a_frame_is_cropped_and_averaged);
  RUN(a_damaged_or_misaligned_model_is_refused);
  RUN(a_trace_of_every_cell_recalls_what_the_decoder_draws);
  RUN(attending_step_by_step_gives_the_same_trace);
  RUN(masks_and_seeds_reach_the_engine);
}
