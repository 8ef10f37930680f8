// CSV, TSV and other tables of text.
#pragma once

#include "readers/input.hpp"
#include "readers/table.hpp"

namespace ecphor::tools {

Table read_delimited(Input& input, const ReadOptions& options);

}  // namespace ecphor::tools
