// ecphor.hierarchy: the command line's sweep and its report.
#pragma once

#include <cstdio>

#include "call.hpp"
#include "cli/hierarchy_report.hpp"
#include "origin.hpp"
#include "retrieval.hpp"

namespace ecphor::python {

/// Sets `input.betas`, and `input.options.betas` follows once the sweep starts.
inline void take_betas(Keywords& keywords, tools::HierarchyInput& input) {
  Vector betas;
  keywords("betas", betas);
  input.betas.assign(betas.data(), betas.data() + betas.size());
  if (std::ranges::adjacent_find(input.betas, std::greater_equal()) != input.betas.end()) {
    throw Error("betas: they must rise");
  }
}

/// All that Python is told of a sweep, gathered without the GIL.
class Findings {
 public:
  void gather(tools::HierarchyReport& report, const tools::Json& json) {
    json_ = tools::to_text(json);
    char* letters = nullptr;
    std::size_t size = 0;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(open_memstream(&letters, &size), fclose);
    if (!out) throw std::bad_alloc();
    report.print(out.get());
    out.reset();
    text_.assign(letters, size);
    std::free(letters);
  }

  [[nodiscard]] nb::object to_python(nb::handle traces, nb::handle cues) const {
    return py().hierarchy.attr("parse")(nb::bytes(json_.data(), json_.size()),
                                        nb::bytes(text_.data(), text_.size()), traces, cues);
  }

 private:
  std::string json_;
  std::string text_;
};

inline std::vector<std::string> names_of_cues(nb::handle given, const std::string& subject,
                                              std::size_t cues) {
  std::vector<std::string> names;
  for (const nb::handle name : given) names.emplace_back(text(name, "a name"));
  if (names.size() == cues) return names;
  throw Error("{}: there are {} for {} cues", subject, names.size(), cues);
}

inline nb::object sweep(nb::handle its_traces, nb::handle its_cues, const nb::dict& labels,
                        nb::handle names, const nb::dict& options) {
  const Numbers trace_rows(its_traces, "traces", 2);
  const Numbers cue_rows(its_cues, "cues", 2, trace_rows.width());
  if (trace_rows.rows() * trace_rows.width() == 0) throw Error("traces: there are none");
  if (cue_rows.rows() == 0) throw Error("cues: there are none");

  tools::HierarchyInput input;
  input.title = "hierarchy";
  Keywords keywords("hierarchy", options);
  take_betas(keywords, input);
  keywords("max_betas", input.options.max_betas)("resolution", input.options.resolution);
  keywords("storage", input.storage);
  fields(input.options.retrieval, keywords);
  take_hardware(keywords);
  keywords.finish();

  tools::Table cues = table_of(cue_rows);
  if (!names.is_none()) input.names = names_of_cues(names, "names", cues.rows);
  for (const auto [key, cells] : labels) {
    const std::string name(text(key, "the name of a set of labels"));
    cues.text = {{name, names_of_cues(cells, name, cues.rows)}};
    input.labels.push_back(tools::labels_in(cues, name));
  }

  Findings findings;
  try {
    const Call call;
    const tools::Table traces = table_of(trace_rows);
    const bool may_shift = tools::ignores_origin(input.options.retrieval);
    input.space.emplace(traces, tools::Space::Options{.may_shift = may_shift});
    input.traces = input.space->convert(traces);
    input.cues = input.space->convert(cues);
    input.options.retrieval.stop = call;
    tools::HierarchyReport report(std::move(input));
    findings.gather(report, report.json());
  } catch (const Error& error) {
    for (const Status status : {Status::bad_option, Status::wrong_shape}) {
      if (std::string_view(error.what()).ends_with(message(status))) keywords.require(status);
    }
    throw;
  }
  return findings.to_python(its_traces, its_cues);
}

inline void bind_hierarchy(nb::module_& module) {
  module.def("sweep", &sweep, "traces"_a, "cues"_a, "labels"_a, "names"_a.none(), "options"_a);
}

}  // namespace ecphor::python
