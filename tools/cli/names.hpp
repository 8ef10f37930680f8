// What the library's choices are called on the command line, in the order of their enums.
#pragma once

#include <array>
#include <string_view>

#include "ecphor/episodic_options.hpp"
#include "ecphor/memory_shape.hpp"
#include "ecphor/retrieval.hpp"

namespace ecphor::tools {

template <class... Names>
constexpr auto list(Names... each) {
  return std::array{std::string_view(each)...};
}

template <class Enum>
inline constexpr auto names = nullptr;

template <>
inline constexpr auto names<Attention> = list("random", "selective", "additive", "glance",
                                              "surprise");
template <>
inline constexpr auto names<Completion> = list("greedy", "blend", "iterative", "sampled");
template <>
inline constexpr auto names<Storage> = list("f32", "f16", "i8");
template <>
inline constexpr auto names<Similarity> = list("euclidean", "dot", "cosine", "minkowski", "minerva",
                                               "rem");
template <>
inline constexpr auto names<Competition> = list("softmax", "identity", "power", "rectified-power",
                                                "sparsemax", "top-k");
template <>
inline constexpr auto names<OutputMap> = list("identity", "unit-length", "sign");
template <>
inline constexpr auto names<Ending> = list("converged", "step_limit");

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names<Enum>[static_cast<std::size_t>(value)];
}

}  // namespace ecphor::tools
