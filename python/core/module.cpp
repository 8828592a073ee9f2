// tconv._core: the calls of tconv/api.h. The package gives them their Python form.
#include <boost/unordered/unordered_flat_map.hpp>

#include "bindings.h"
#include "waiting.h"

namespace tconv::python {
namespace {

using api::Control;
using api::Profile;

cli::Options options_in(py::handle keywords) { return from_python<cli::Options>(keywords); }

// For each keyword: its stage, whether it takes a list, and whether it names files.
py::dict keyword_table() {
  constexpr auto kStages =
      std::to_array({"import", "sample_filter", "frame_filter", "naming", "output"});
  cli::Options unused;
  py::dict table;
  for (const cli::Option& option : cli::all_options(unused)) {
    if (option.keyword.empty()) continue;
    table[text_of(option.keyword)] = py::make_tuple(
        kStages.at(static_cast<size_t>(option.stage)), option.takes == cli::Option::Takes::many,
        option.takes_file() || option.takes_directory());
  }
  return table;
}

void raise(const char* type, const std::exception& error) {
  PyErr_SetObject(py::module_::import("tconv.errors").attr(type).ptr(),
                  text_of(error.what()).ptr());
}

void translate(
    std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's type.
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const api::UsageError& error) {
    raise("UsageError", error);
  } catch (const Failure& error) {
    raise("Error", error);
  }
}

api::TextFormat text_format(const std::string& name) {
  using enum api::TextFormat;
  return name == "json" ? json : name == "markdown" ? markdown : plain;
}

template <class Result>
py::class_<Result> bind_result(py::module_& module, const char* name) {
  return py::class_<Result>(module, name)
      .def("text",
           [](const Result& result, const std::string& format) {
             return text_of(api::to_text(result, {text_format(format)}));
           })
      .def("diagnostics", [](const Result& result) { return to_python(result.diagnostics); });
}

// `Shown` is a profile or a diff.
template <class Shown>
void bind_writing(py::class_<Shown>& type) {
  type.def("write", [](const Shown& shown, py::handle outputs, py::handle options) {
    return to_python(wait_for([shown, files = from_python<std::vector<api::Output>>(outputs),
                               style = options_in(options).write](const Control& control) {
      api::Outputs opened(files);
      api::Diagnostics diagnostics;
      if constexpr (std::is_same_v<Shown, Profile>) {
        diagnostics = opened.diagnostics_for(shown);
        std::ranges::move(opened.prepare(shown, style, control), std::back_inserter(diagnostics));
      }
      opened.write(shown, style, control);
      return diagnostics;
    }));
  });
  type.def("to_bytes", [](const Shown& shown, const std::string& format, py::handle options) {
    return py::bytes(
        wait_for([shown, format, style = options_in(options).write](const Control& control) {
          if constexpr (std::is_same_v<Shown, Profile>)
            return api::to_bytes(shown, format, style, control);
          return api::to_bytes(shown, format, style);
        }));
  });
}

void bind_profile(py::module_& module) {
  py::class_<Profile> type(module, "Profile");
  type.def("is_raw", &Profile::is_raw)

      .def("events", [](const Profile& profile) { return to_python(profile.events()); })
      .def("diagnostics", [](const Profile& profile) { return to_python(profile.diagnostics()); })
      .def("missing_files",
           [](const Profile& profile) { return to_python(profile.missing_files()); })
      .def("summary",
           [](const Profile& profile) {
             return to_python(wait_for([profile](const Control&) { return profile.summary(); }));
           })
      .def("info",
           [](const Profile& profile) {
             return text_of(wait_for(
                 [profile](const Control&) { return profile.info(api::TextFormat::json); }));
           })
      .def("to_snapshot", [](const Profile& profile) {
        return py::bytes(wait_for([profile](const Control&) { return api::to_snapshot(profile); }));
      });
  bind_writing(type);
  module.def("from_snapshot", [](const std::string& bytes) {
    return wait_for([bytes](const Control&) { return api::from_snapshot(bytes); });
  });
}

void bind_stages(py::module_& module) {
  module.def("load", [](py::handle inputs, py::handle options, bool names, unsigned jobs,
                        const py::object& progress) {
    return wait_for(
        [names, all = from_python<api::Inputs>(inputs),
         load = options_in(options).load_options()](const Control& control) {
          return (names ? api::load : api::import_captures)(all, load, control);
        },
        {jobs}, progress);
  });
  module.def("import_batch",
             [](py::handle inputs, py::handle options, bool sets_parts_aside, unsigned jobs) {
               const api::Batch batch = wait_for(
                   [=, all = from_python<api::Inputs>(inputs),
                    load = options_in(options).load_options()](const Control& control) {
                     return api::import_batch(all, load, sets_parts_aside, control);
                   },
                   {jobs});
               return py::make_tuple(batch.raw, to_python(batch.parts));
             });
  module.def("merge", [](py::handle profiles) {
    return wait_for([all = from_python<std::vector<Profile>>(profiles, "a profile")](
                        const Control&) { return api::merge(all); });
  });
  module.def("name", [](const Profile& raw, py::handle options, unsigned jobs) {
    return wait_for([raw, load = options_in(options).load_options()](
                        const Control& control) { return api::name(raw, load, control); },
                    {jobs});
  });
  module.def("select", [](const Profile& profile, py::handle options) {
    return wait_for([profile, chosen = options_in(options).load_options().filter](const Control&) {
      return api::select(profile, chosen);
    });
  });
  module.def("refuse_clashes", [](py::handle outputs, py::handle inputs) {
    api::refuse_clashes(from_python<api::Strings>(outputs), from_python<api::Strings>(inputs));
  });
}

// Many addresses have the same frames, which then share one object.
py::list frames_to_python(const api::Symbols& symbols, py::handle frame_type) {
  boost::unordered_flat_map<std::tuple<std::string_view, std::string_view, uint32_t>, py::object>
      known;
  py::list all;
  for (const std::vector<api::SourceFrame>& frames : symbols.frames) {
    py::list chain;
    for (const auto& [function, file, line] : frames) {
      py::object& frame = known[{function, file, line}];
      if (!frame) frame = frame_type(text_of(function), text_of(file), line);
      chain.append(frame);
    }
    all.append(chain);
  }
  return all;
}

void bind_analyses(py::module_& module) {
  bind_result<api::Report>(module, "Report");
  bind_result<api::Annotations>(module, "Annotations");
  bind_result<api::Sched>(module, "Sched");
  bind_result<api::SchedDiff>(module, "SchedDiff");
  auto diff = bind_result<api::Diff>(module, "Diff");
  diff.def("limits", [](const api::Diff& result) { return to_python(result.limits); });
  bind_writing(diff);
  module.def("report", [](const Profile& profile, py::handle options) {
    return wait_for([profile, chosen = options_in(options).report_options()](const Control&) {
      return api::report(profile, chosen);
    });
  });
  module.def("diff", [](const Profile& before, const Profile& after, py::handle options) {
    return wait_for([before, after, chosen = options_in(options).diff_options()](const Control&) {
      return api::diff(before, after, chosen);
    });
  });
  module.def("sched", [](const Profile& profile, py::handle options) {
    return wait_for([profile, chosen = options_in(options).sched_options()](
                        const Control& control) { return api::sched(profile, chosen, control); });
  });
  module.def("diff_sched", [](const Profile& before, const Profile& after, py::handle options) {
    return wait_for(
        [before, after, chosen = options_in(options).sched_diff_options()](const Control& control) {
          return api::diff_sched(before, after, chosen, control);
        });
  });
  module.def("annotate", [](const Profile& profile, py::handle options) {
    return wait_for(
        [profile, chosen = options_in(options).annotate_options()](const Control& control) {
          return api::annotate(profile, chosen, control);
        });
  });
  module.def("find_sources", [](const Profile& profile, py::handle folders) {
    return to_python(wait_for([profile, all = from_python<api::Strings>(folders)](const Control&) {
      return api::find_sources(profile, all);
    }));
  });
  module.def("symbolize", [](py::handle binary, py::handle addresses, bool file_offsets,
                             py::handle options, py::handle frame_type) {
    const api::LoadOptions load = options_in(options).load_options();
    api::Symbols symbols = wait_for(
        [path = from_python<std::string>(binary),
         all = from_python<std::vector<uint64_t>>(addresses, "an address"),
         chosen = api::SymbolizeOptions{load.files, load.names, load.inline_frames, file_offsets}](
            const Control& control) { return api::symbolize(path, all, chosen, control); });
    return py::make_tuple(frames_to_python(symbols, frame_type),
                          to_python(std::move(symbols.diagnostics)));
  });
}

}  // namespace
}  // namespace tconv::python

PYBIND11_MODULE(_core, module) {
  using namespace tconv::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = TCONV_VERSION;
  module.def("default_cache", [] { return to_python(tconv::api::default_cache().folder); });
  module.attr("keywords") = keyword_table();
  bind_profile(module);
  bind_stages(module);
  bind_analyses(module);
  bind_columns(module);
  bind_command(module);
}
