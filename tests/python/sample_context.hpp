// What the manual's C++ samples take as given. They are compiled, and never linked.
#pragma once

#include <omp.h>

#include <string>
#include <vector>

#include "digits.h"
#include "ecphor/ecphor.hpp"

extern ecphor::MemoryRef memory;
extern xt::xtensor<float, 1> cue, state, vector;
extern xt::xtensor<float, 2> cues, states;
extern std::int32_t label;
extern const ecphor::MemoryRef::Report report;

extern ecphor::Engine engine;
extern std::span<const std::byte> model_bytes;
extern std::span<const std::uint8_t> buffer;
extern xt::xtensor<std::uint8_t, 2> image, picture;
extern std::array<std::byte, 26> trace;
extern std::vector<xt::xtensor<std::uint8_t, 2>> images, pictures;
extern std::vector<std::vector<std::byte>> traces;
extern std::vector<ecphor::Status> statuses;

extern ecphor::Medium& flash;
constexpr ecphor::Medium::Geometry geometry{.size = 16384, .word = 4, .sector = 4096};

int complain(const char* status, const std::string& why);
