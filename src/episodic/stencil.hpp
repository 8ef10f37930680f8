// With every map on the grid of cells, a strided or a transposed convolution is no more than a list
// of taps for each phase of its output.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "episodic/activations.hpp"

namespace ecphor {

/// The activation that stands for 0 after a ReLU, and so pads a map.
inline constexpr std::int32_t rectified_zero = -model_format::activation_limit;

/// A convolution along one axis. Output phase p reads `taps` inputs from `first + p * step` on,
/// counted in the input's own resolution from the start of the cell.
struct Axis {
  int input_phases;
  int taps;
  int first;
  int step;
};

struct Stencil {
  int output_phases;  ///< Each way.
  Axis down;
  Axis across;
};

constexpr Stencil stencil_of(Role role) {
  const auto square = [](int output_phases, Axis axis) {
    return Stencil{output_phases, axis, axis};
  };
  switch (role) {
    // A quad of pixels already holds the four taps across.
    case Role::encoder_fine: return {2, {4, 4, -1, 2}, {2, 1, 0, 1}};
    case Role::encoder_coarse: return square(1, {2, 4, -1, 0});
    case Role::encoder_squeeze:
    case Role::decoder_squeeze:
    case Role::decoder_coarse: return square(1, {1, 3, -1, 0});
    case Role::decoder_fine: return square(2, {1, 2, -1, 1});
    // Each output quad is 2 x 2 pixels, which between them see 3 x 3 inputs.
    case Role::decoder_pixels: return square(2, {2, 3, -1, 1});
    default: return square(1, {1, 1, 0, 0});
  }
}

struct Taps {
  std::array<std::int32_t, 16> offsets{};
  std::size_t count = 0;

  Taps(const Stencil& stencil, int phase, const Canvas& canvas, std::size_t planes_per_phase) {
    struct Place {
      int cell;
      int phase;
    };
    const auto place = [](const Axis& axis, int output_phase, int tap) {
      const int from_previous_cell =
          axis.input_phases + axis.first + output_phase * axis.step + tap;
      return Place{from_previous_cell / axis.input_phases - 1,
                   from_previous_cell % axis.input_phases};
    };
    const auto phase_stride = static_cast<int>(planes_per_phase * canvas.stride);
    for (int down = 0; down < stencil.down.taps; ++down) {
      const Place y = place(stencil.down, phase / stencil.output_phases, down);
      for (int across = 0; across < stencil.across.taps; ++across) {
        const Place x = place(stencil.across, phase % stencil.output_phases, across);
        offsets[count++] = (y.phase * stencil.across.input_phases + x.phase) * phase_stride +
                           y.cell * static_cast<int>(canvas.pitch) + x.cell;
      }
    }
  }
};

/// Calls `visit(matrix, phase, taps)` for each phase of a convolution's output. Its input has so
/// many planes in each phase.
template <class Visit>
void each_phase(Site site, const Canvas& canvas, std::size_t planes_per_phase, Visit visit) {
  const Stencil stencil = stencil_of(site.role);
  for (int phase = 0; phase < stencil.output_phases * stencil.output_phases; ++phase) {
    if (site.role == Role::decoder_fine) site.index = static_cast<std::uint32_t>(phase);
    visit(site, static_cast<std::size_t>(phase), Taps(stencil, phase, canvas, planes_per_phase));
  }
}

}  // namespace ecphor
