// Puts the programs' text together. Their elementary functions are not written again: the CPU
// kernels' own templates are run on lanes that print each operation as OpenCL C.
#include "opencl/sources.hpp"

#include <array>
#include <bit>
#include <string>

#include "kernel_files.hpp"
#include "kernels/odds.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::opencl {
namespace {

using std::to_string;

struct Expression {
  std::string text;

  [[nodiscard]] Expression then(const char* sign, const Expression& other) const {
    return {"(" + text + sign + other.text + ")"};
  }
  Expression operator+(const Expression& other) const { return then(" + ", other); }
  Expression operator-(const Expression& other) const { return then(" - ", other); }
  Expression operator*(const Expression& other) const { return then(" * ", other); }
};

struct PrintedLanes {
  using Float = Expression;
  using Int = Expression;

  static Int splat(std::int32_t value) { return {"(" + to_string(value) + ")"}; }
  static Float splat(float value) { return from_bits(splat(std::bit_cast<std::int32_t>(value))); }
  static Float to_float(const Int& value) { return {"convert_float(" + value.text + ")"}; }
  static Int bits(const Float& value) { return {"as_int(" + value.text + ")"}; }
  static Float from_bits(const Int& value) { return {"as_float(" + value.text + ")"}; }
  static Float min(const Float& a, const Float& b) { return {"min" + a.then(", ", b).text}; }
  static Float max(const Float& a, const Float& b) { return {"max" + a.then(", ", b).text}; }

  template <int Bits>
  static Int shift_left(const Int& value) {
    return value.then(" << ", splat(Bits));
  }
  template <int Bits>
  static Int shift_right(const Int& value) {
    return value.then(" >> ", splat(Bits));
  }
};

using Math = kernels::Math<PrintedLanes>;

std::string function(const char* head, const Expression& result) {
  return std::string(head) + " { return " + result.text + "; }\n";
}

std::string constant(const char* name, auto value) {
  return std::string("enum { ") + name + " = " + to_string(static_cast<int>(value)) + " };\n";
}

std::string preamble() {
  return std::string(
             "#pragma OPENCL FP_CONTRACT OFF\n"
             "#define KERNEL kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void\n") +
         files::arguments;
}

std::string network_text() {
  const Expression x{"x"};
  const Expression weight =
      kernels::attention_weight<PrintedLanes>(PrintedLanes::to_float({"gap"}), {"scale"});
  const Expression no_weight = PrintedLanes::bits(PrintedLanes::splat(0x1p23F + 1));
  return preamble() + constant("norm_shift", model_format::norm_shift) +
         function("float reciprocal(float x)", Math::reciprocal(x)) +
         function("float reciprocal_root(float x)", Math::reciprocal_root(x)) +
         function("char to_byte(float x)",
                  Math::round(Math::clamp(x, model_format::activation_limit))) +
         function("int to_wide(float x)", Math::round(Math::clamp(x, 0x1p16F))) +
         function("int attention_weight(int gap, float scale)", weight - no_weight) +
         "#line 1 \"network.cl\"\n" + files::network;
}

std::string retrieval_text() {
  using enum kernels::Term;
  const Expression x{"x"};
  return preamble() + constant("storage_f32", Storage::f32) +
         constant("storage_f16", Storage::f16) + constant("term_square", square) +
         constant("term_product", product) + constant("term_norm", norm) +
         constant("term_absolute", absolute) + constant("term_power", power) +
         constant("term_overlap", overlap) + function("float two_to_the(float x)", Math::exp2(x)) +
         function("float log_two(float x)", Math::log2(x)) + "#line 1 \"retrieval.cl\"\n" +
         files::retrieval;
}

constexpr std::array network_kernels{"multiply", "embed", "normalize_stream", "softmax",
                                     "strongest_rows"};
constexpr std::array retrieval_kernels{"compare", "gather"};

}  // namespace

constinit const Source network_source{network_text, network_kernels};
constinit const Source retrieval_source{retrieval_text, retrieval_kernels};

}  // namespace ecphor::opencl
