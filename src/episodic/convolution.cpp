// The VQ-VAE's operators on a CPU.
#include <array>
#include <bit>
#include <cstring>

#include "episodic/operators.hpp"
#include "episodic/stencil.hpp"

namespace ecphor {
namespace {

constexpr std::uint32_t each_byte = 0x01010101U;
constexpr std::uint32_t sign_bits = 0x80808080U;

}  // namespace

void CpuOperators::blank_borders(const Map& map, std::int32_t zero) const {
  const Quad blank =
      static_cast<Quad>(static_cast<std::uint8_t>(zero) * each_byte) ^ kernels_.activation_flip;
  const Canvas canvas = canvas_;
  std::fill_n(map.first - canvas.margin, canvas.margin, blank);
  for (std::size_t index = 0; index < map.planes_per_phase * map.phases; ++index) {
    Quad* const plane = map.first + index * canvas.stride;
    for (std::size_t at = canvas.pitch - 1; at < canvas.positions; at += canvas.pitch) {
      plane[at] = blank;
    }
    std::fill(plane + canvas.positions, plane + canvas.stride, blank);
  }
}

void CpuOperators::finish_map(Site site, const Map& output) const {
  if (rectified(site.role)) blank_borders(output, rectified_zero);
}

void CpuOperators::convolve_span(Site site, const Map& input, const Map& output,
                                 CellRange span) const {
  const auto convolve_phase = [&](Site matrix, std::size_t phase, const Taps& taps) {
    Quad* const first = output.first + phase * output.planes_per_phase * canvas_.stride;
    each_range(span, [&](CellRange range) {
      kernels_.requantize(product(matrix, input, {taps.offsets.data(), taps.count}, range),
                          {first + range.first, canvas_.stride}, kernels_.activation_flip);
    });
  };
  each_phase(site, canvas_, input.planes_per_phase, convolve_phase);
}

void CpuOperators::convolve_span_onto(Site site, const Map& input, const Map& output,
                                      CellRange span) const {
  each_range(span, [&](CellRange range) {
    kernels_.requantize_onto(product(site, input, {&kernels::single_tap, 1}, range),
                             {output.first + range.first, canvas_.stride});
  });
}

void CpuOperators::nearest_codes_in_span(const Map& latents, Token* codes, CellRange span) const {
  std::size_t column = span.first % canvas_.pitch;
  codes += span.first - span.first / canvas_.pitch;
  each_range(span, [&](CellRange range) {
    std::array<Token, block_positions> found{};
    kernels_.strongest_rows(product({Role::codebook}, latents, {&kernels::single_tap, 1}, range),
                            found.data());
    for (std::size_t i = 0; i < range.count && range.first + i < canvas_.positions; ++i) {
      if (column < shape_.grid_width) *codes++ = found[i];
      column = column == shape_.grid_width ? 0 : column + 1;
    }
  });
}

void CpuOperators::look_up(const Token* tokens) {
  const Map& latents = maps().latents;
  const Linear codebook = model_.linear({Role::codebook});
  for (std::size_t cell = 0; cell < shape_.cells(); ++cell) {
    const auto code = static_cast<std::size_t>(tokens[cell]);
    if (code == shape_.codes) continue;
    Quad* const latent = latents.first + canvas_.position(cell);
    for (std::size_t plane = 0; plane < latents.planes_per_phase; ++plane) {
      Quad quad = 0;
      std::memcpy(
          &quad, codebook.weights + model_format::weight_index(code, 4 * plane, codebook.depth), 4);
      latent[plane * canvas_.stride] = quad ^ kernels_.activation_flip;
    }
  }
  blank_borders(latents, 0);
}

void CpuOperators::blend(Local<std::int16_t> logits, CellRange cells) {
  const Map& latents = maps().latents;
  const Planes<Quad> means = buffers_.block.queries.from(0);
  kernels_.blend(logits.from(0), buffers_.cells.confidence + cells.first,
                 model_.linear({Role::codebook}), means, cells.count);
  for (std::size_t i = 0; i < cells.count && cells.first + i < shape_.cells(); ++i) {
    Quad* const latent = latents.first + canvas_.position(cells.first + i);
    for (std::size_t plane = 0; plane < latents.planes_per_phase; ++plane) {
      latent[plane * canvas_.stride] = means.first[plane * means.stride + i];
    }
  }
}

void CpuOperators::copy_latent(std::size_t from_cell, std::size_t to_cell) {
  const Map& latents = maps().latents;
  const Quad* const from = latents.first + canvas_.position(from_cell);
  Quad* const to = latents.first + canvas_.position(to_cell);
  for (std::size_t plane = 0; plane < latents.planes_per_phase; ++plane) {
    to[plane * canvas_.stride] = from[plane * canvas_.stride];
  }
}

void CpuOperators::load_latents(View<const std::int8_t, 3> latents) {
  for (std::size_t cell = 0; cell < shape_.cells(); ++cell) {
    const auto latent = latents[cell / shape_.grid_width][cell % shape_.grid_width];
    for (std::size_t plane = 0; plane < shape_.code_width / 4; ++plane) {
      std::array<std::int8_t, 4> four{};
      for (std::size_t i = 0; i < 4; ++i) {
        four[i] = std::max<std::int8_t>(latent[4 * plane + i], -model_format::activation_limit);
      }
      maps().latents.first[plane * canvas_.stride + canvas_.position(cell)] =
          std::bit_cast<Quad>(four) ^ kernels_.activation_flip;
    }
  }
}

void CpuOperators::store_latents(View<std::int8_t, 3> latents) const {
  for (std::size_t cell = 0; cell < shape_.cells(); ++cell) {
    const auto latent = latents[cell / shape_.grid_width][cell % shape_.grid_width];
    const Quad* const quads = buffers_.maps.latents.first + canvas_.position(cell);
    for (std::size_t channel = 0; channel < shape_.code_width; ++channel) {
      latent[channel] = static_cast<std::int8_t>(
          channel_of(quads[channel / 4 * canvas_.stride] ^ kernels_.activation_flip, channel));
    }
  }
}

// The 256 levels of a pixel map onto the 255 of an activation: 127 and 128 share one.

void CpuOperators::load_pixels(Image image) {
  const Map& pixels = maps().pixels;
  const std::size_t columns = shape_.grid_width;
  const std::size_t phase_stride = pixels.planes_per_phase * canvas_.stride;
  const std::ptrdiff_t step = image.strides()[1];
  const std::uint32_t flip = sign_bits ^ static_cast<std::uint32_t>(kernels_.activation_flip);
  const auto activations = [flip](std::uint32_t four) {
    return static_cast<Quad>((four - ((four >> 7U) & each_byte) + each_byte) ^ flip);
  };

  for (std::size_t y = 0; y < image.shape()[0]; ++y) {
    for (std::size_t colour = 0; colour < shape_.colours; ++colour) {
      const std::uint8_t* const row = &image[y][0][colour];
      const auto cell = [row, step](std::size_t x) {
        const std::uint8_t* const at = row + static_cast<std::ptrdiff_t>(4 * x) * step;
        return std::uint32_t{at[0]} | std::uint32_t{at[step]} << 8U |
               std::uint32_t{at[2 * step]} << 16U | std::uint32_t{at[3 * step]} << 24U;
      };
      Quad* const left =
          pixels.first + y % 4 * 2 * phase_stride + colour * canvas_.stride + y / 4 * canvas_.pitch;
      std::uint32_t previous = 0;
      std::uint32_t current = cell(0);
      for (std::size_t x = 0; x < columns; ++x) {
        const std::uint32_t next = x + 1 < columns ? cell(x + 1) : 0;
        left[x] = activations(previous >> 24U | current << 8U);
        left[x + phase_stride] = activations(current >> 8U | next << 24U);
        previous = std::exchange(current, next);
      }
    }
  }
  blank_borders(pixels, rectified_zero);
}

void CpuOperators::store_pixels(MutableImage picture) const {
  const Map& pixels = buffers_.maps.pixels;
  const std::size_t columns = shape_.grid_width;
  const std::size_t phase_stride = pixels.planes_per_phase * canvas_.stride;
  const std::ptrdiff_t row_step = picture.strides()[0];
  const std::ptrdiff_t step = picture.strides()[1];
  const std::uint32_t flip = sign_bits ^ static_cast<std::uint32_t>(kernels_.activation_flip);

  for (std::size_t y = 0; y < picture.shape()[0]; y += 2) {
    for (std::size_t colour = 0; colour < shape_.colours; ++colour) {
      std::uint8_t* const row = &picture[y][0][colour];
      const Quad* const left =
          pixels.first + y % 4 * phase_stride + colour * canvas_.stride + y / 4 * canvas_.pitch;
      for (std::size_t x = 0; x < 2 * columns; ++x) {
        const auto offset = static_cast<std::uint32_t>(left[x / 2 + x % 2 * phase_stride]) ^ flip;
        const std::uint32_t four = offset - each_byte + ((offset >> 7U) & each_byte);
        std::uint8_t* const at = row + static_cast<std::ptrdiff_t>(2 * x) * step;
        at[0] = static_cast<std::uint8_t>(four);
        at[step] = static_cast<std::uint8_t>(four >> 8U);
        at[row_step] = static_cast<std::uint8_t>(four >> 16U);
        at[row_step + step] = static_cast<std::uint8_t>(four >> 24U);
      }
    }
  }
}

}  // namespace ecphor
