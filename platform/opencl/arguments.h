// The kernels' arguments. This file is compiled twice: as C++, and as OpenCL C.
//
// A place is a count of bytes from the start of a buffer, and a stride is a count of elements.
#ifndef ECPHOR_OPENCL_ARGUMENTS_H
#define ECPHOR_OPENCL_ARGUMENTS_H

/// One plane of positions for each channel, or for each four channels, as on a CPU.
struct Region {
  int place;
  int stride;
};

/// What becomes of a product's sums. docs/formats.md has the arithmetic.
enum Finish { to_bytes, onto_bytes, to_shorts, onto_shorts, to_sums, to_means };

/// An item of a product works on four rows at so many positions.
enum { positions_per_item = 2 };

/// Blocks of 4 rows by 4 inputs, times quads. The third axis of the grid counts heads.
struct Product {
  int blocks;        ///< This and the next two are places in the matrix's buffer.
  int biases;        ///< 0 if there are none.
  int scales;        ///< One for each row; for `to_means`, for each head and position.
  int group_stride;  ///< Blocks to the next 4 rows.
  int quad_stride;   ///< Blocks to the next 4 inputs.
  int transposed;    ///< Whether each block is.
  int rows;

  struct Region input;
  int unsigned_input;
  int quads_per_tap;
  int tap_count;
  int taps[16];
  int positions;
  int pitch;  ///< Unless it is 0, the last of every so many positions is a border, and is left.

  struct Region output;
  int finish;

  int head_blocks;  ///< The strides from one head to the next.
  int head_input;
  int head_output;
};

/// Work that runs down the planes, for each position.
struct Columns {
  struct Region input;
  struct Region output;
  int positions;
  int length;  ///< Of a column: channels, cells or codes.
};

/// An item of a retrieval works for one cue, on so many rows or features.
enum { sums_per_item = 4 };

/// The traces of one buffer, and the cues that they are to meet.
struct Slab {
  int storage;
  int scales;  ///< Their place; the traces come first.
  int stride;
  int width;
  int rows;
  int first_row;  ///< Among all traces.
  int cues;
  int cue_stride;  ///< Of sums and weights, which have an entry for each of all traces.
};

#endif
