// The two halves of a retrieval step that touch the traces. A work-group serves SIDE cues from one
// tile of traces in local memory, so a batch reads each trace once for every SIDE cues.

#pragma OPENCL FP_CONTRACT ON
#define TILE (sums_per_item * SIDE)

/// One feature of one trace; 0 outside the slab. Loading a half needs no extension.
float feature_of(const struct Slab* slab, global const char* traces, int row, int feature) {
  if (row >= slab->rows || feature >= slab->width) return 0;
  const int at = row * slab->stride + feature;
  if (slab->storage == storage_f32) return ((global const float*)traces)[at];
  const float held =
      slab->storage == storage_f16 ? vload_half(at, (global const half*)traces) : traces[at];
  return held * ((global const float*)(traces + slab->scales))[row];
}

float power_of(float x, float exponent) { return x == 0 ? 0 : two_to_the(log_two(x) * exponent); }

/// As kernels::Term, for cue x, four traces m and feature weight w.
float4 term_of(int term, float x, float4 m, float w, float parameter) {
  const float4 gap = fabs(x - m);
  const float4 zero = 0;
  switch (term) {
    case term_square: return gap * w * gap;
    case term_product: return x * m;
    case term_norm: return m * w * m;
    case term_absolute: return gap * w;
    case term_power:
      return w * (float4)(power_of(gap.x, parameter), power_of(gap.y, parameter),
                          power_of(gap.z, parameter), power_of(gap.w, parameter));
    case term_overlap: return fabs(x) + fabs(m) == zero ? zero : (float4)w;
    default: return m * w == zero ? zero : parameter + (m == x ? (float4)w : zero);
  }
}

/// Writes an item's four sums, SIDE apart from `first` on, as far as `end`.
void scatter(float4 sums, global float* to, int first, int end) {
  for (int at = first; at < min(first + TILE, end); at += SIDE) {
    to[at] = sums.x;
    sums = sums.yzwx;
  }
}

/// `probes` has a row of features and then a row of feature weights for each cue.
KERNEL compare(const struct Slab slab, int term, float parameter, float factor,
               global const char* traces, global const float* probes, global float* sums) {
  local float tile[SIDE][TILE + 1];  // [feature][row]; the odd length spreads it over the banks
  local float2 cues[SIDE][SIDE];     // [cue][feature]

  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int first_row = get_group_id(0) * TILE;
  const int cue = get_global_id(1);
  const bool has_cue = cue < slab.cues;

  float4 total = 0;
  for (int done = 0; done < slab.width; done += SIDE) {
    for (int row = y; row < TILE; row += SIDE) {
      tile[x][row] = feature_of(&slab, traces, first_row + row, done + x);
    }
    if (has_cue && done + x < slab.width) {
      global const float* const probe = probes + 2 * cue * slab.width + done + x;
      cues[y][x] = (float2)(probe[0], probe[slab.width]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float4 partial = 0;
    const int count = has_cue ? min(SIDE, slab.width - done) : 0;
    for (int k = 0; k < count; ++k) {
      local const float* const m = tile[k] + x;
      partial += term_of(term, cues[y][k].x, (float4)(m[0], m[SIDE], m[2 * SIDE], m[3 * SIDE]),
                         cues[y][k].y, parameter);
    }
    total += partial;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (!has_cue) return;
  scatter(total * factor, sums + cue * slab.cue_stride + slab.first_row, first_row + x, slab.rows);
}

/// Sums each run of `part` traces by weight, into [run][cue][feature].
KERNEL gather(const struct Slab slab, int part, global const char* traces,
              global const float* weights, global float* sums) {
  local float tile[SIDE][TILE];    // [row][feature]
  local float shares[SIDE][SIDE];  // [cue][row]

  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int first_feature = get_group_id(0) * TILE;
  const int cue = get_global_id(1);
  const int run = get_global_id(2);
  const int end = min(slab.rows, (run + 1) * part);
  const bool has_cue = cue < slab.cues;

  float4 total = 0;
  for (int done = run * part; done < end; done += SIDE) {
    for (int feature = x; feature < TILE; feature += SIDE) {
      tile[y][feature] = feature_of(&slab, traces, done + y, first_feature + feature);
    }
    if (has_cue && done + x < end) {
      shares[y][x] = weights[cue * slab.cue_stride + slab.first_row + done + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float4 partial = 0;
    const int count = has_cue ? min(SIDE, end - done) : 0;
    for (int k = 0; k < count; ++k) {
      local const float* const m = tile[k] + x;
      partial += shares[y][k] * (float4)(m[0], m[SIDE], m[2 * SIDE], m[3 * SIDE]);
    }
    total += partial;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (!has_cue) return;
  scatter(total, sums + (run * slab.cues + cue) * slab.width, first_feature + x, slab.width);
}
