#include <array>

#include "golden/bench.hpp"
#include "golden/works.hpp"

namespace ecphor::golden {
namespace {

using enum Case::Part;

constexpr std::array all{
    Case{"digits", episodic, [](Bench& bench) { every_strategy(bench, "digits"); }, 2027309324U},
    Case{"camera", episodic, [](Bench& bench) { round_trip(bench, "camera"); }, 841116014U},
    Case{"photos", episodic, [](Bench& bench) { round_trip(bench, "photos"); }, 2143255840U},
    Case{"odd sizes", episodic, odd_sizes, 2625674560U},
    Case{"extreme operands", episodic, extreme_operands, 2538098457U},
    Case{"the largest sums", episodic, largest_sums, 2780450224U},
    Case{"cell by cell", episodic, cell_by_cell, 3932331187U},
    Case{"frames", episodic, frames, 3664740185U},
    Case{"reproducible retrieval", associative, reproducible_retrieval, 1746770398U},
    Case{"denormal squares", associative, denormal_squares, 1237017725U},
    Case{"fast retrieval", associative, fast_retrieval, 0},
    Case{"batches and sweeps", associative, batches_and_sweeps, 0},
    Case{"a store of digits", store, [](Bench& bench) { store_search(bench, "digits"); },
         1909227537U},
    Case{"a store of camera", store, [](Bench& bench) { store_search(bench, "camera"); },
         610175653U},
    Case{"every question to a store", store, store_questions, 3599913060U},
};

}  // namespace

std::span<const Case> cases() { return all; }

std::uint32_t Case::run(const Rig& rig) const {
  Bench bench(rig);
  work(bench);
  return bench.checksum();
}

}  // namespace ecphor::golden
