#include "pipeline/bundled_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text_lines.h"
#include "import/dump_maps.h"
#include "locate/sysroot.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

class InputCopier {
 public:
  explicit InputCopier(const std::string& directory) : folder_(directory) {}

  void add_stream(const Input& stream) {
    const std::string path = home_of(stream.file.bytes(), "") + "capture";
    folder_.add_input_file(path, as_text(stream.file.bytes()));
    folder_.add({"capture", path});
  }

  void add_capture(const std::string& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) return add_directory(path);
    const std::string copy = add_file(path);
    for (const std::string_view ending : {".maps", ".attr"}) {
      const fs::path companion = companion_of(path, ending);
      if (!companion.empty())
        copy_file(companion, fs::path(copy).replace_filename(companion.filename()));
    }
    folder_.add({"capture", copy});
  }

  void add_options(const DumpOptions& dumps) {
    for (const auto& [path, place] : dumps.elfs) {
      folder_.add({"elf", add_file(path),
                   place.address ? fmt::format("{} {}", *place.address, place.section) : ""});
    }
    for (const auto& [pid, path] : dumps.maps)
      folder_.add({"maps", add_file(path), pid ? std::to_string(*pid) : ""});
    if (!dumps.attr.empty()) folder_.add({"attr", add_file(dumps.attr)});
    if (dumps.architecture != nullptr)
      folder_.add({"arch", "", std::string(dumps.architecture->name)});
    folder_.write_index();
  }

 private:
  // Equal runs stay several, and the folders that --labels path reads go along.
  std::string home_of(Bytes content, const fs::path& path) {
    const uint64_t key = bundle_key_of(content);
    std::string home = fmt::format("{}/{:016x}/", kBundleCapturesPath, key + repeats_[key]++);
    for (const fs::path& part : path.parent_path()) {
      if (part.string().find('=') != std::string::npos) home += part.string() + "/";
    }
    return home;
  }

  void copy_file(const fs::path& from, const fs::path& to) {
    folder_.add_input_file(to, as_text(MappedFile(from).bytes()));
  }

  std::string add_file(const fs::path& path) {
    std::string copy = home_of(MappedFile(path).bytes(), path) + path.filename().string();
    copy_file(path, copy);
    return copy;
  }

  // Of perf record --threads or --kcore.
  void add_directory(const fs::path& path) {
    const fs::path copy = home_of(MappedFile(data_file_in(path)).bytes(), path) + "perf.data";
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && entry.path().filename() != "kcore")
        copy_file(entry.path(), copy / entry.path().lexically_relative(path));
    }
    folder_.add({"capture", copy});
  }

  BundleFolder folder_;
  std::map<uint64_t, uint64_t> repeats_;
};

// What the user gives comes first.
void add_option(const BundledInput& input, const std::string& path, DumpOptions& dumps) {
  std::string_view detail = input.detail;
  const std::optional<uint64_t> number = parse_number(take_word(detail), 10);
  if (input.kind == "elf") {
    dumps.elfs.push_back({path, {number, std::string(trimmed(detail))}});
  } else if (input.kind == "maps") {
    dumps.maps.push_back(
        {number ? std::optional(static_cast<int32_t>(*number)) : std::nullopt, path});
  } else if (input.kind == "attr" && dumps.attr.empty()) {
    dumps.attr = path;
  } else if (input.kind == "arch" && dumps.architecture == nullptr) {
    dumps.architecture = find_architecture(input.detail);
  }
}

}  // namespace

size_t add_inputs_to_bundle(const std::string& directory, std::span<const InputSource> inputs,
                            const LoadedProfile& loaded, const DumpOptions& dumps) {
  std::set<std::string_view> skipped;
  for (const Diagnostic& each : loaded.diagnostics) {
    if (each.code == Diagnostic::skipped_input) skipped.insert(each.subject);
  }
  InputCopier copier(directory);
  for (const InputSource& input : inputs) {
    const std::string* path = path_of(input);
    const auto* stream = std::get_if<Input>(&input);
    const auto* renamed = std::get_if<RenamedFile>(&input);
    if (path != nullptr && !skipped.contains(renamed != nullptr ? renamed->name : *path) &&
        !skipped.contains(data_file_in(*path)))
      copier.add_capture(*path);
    if (stream != nullptr && !skipped.contains(stream->name)) copier.add_stream(*stream);
  }
  copier.add_options(dumps);
  return static_cast<size_t>(
      std::ranges::count(BundleIndex::read(directory).inputs, "capture", &BundledInput::kind));
}

OpenedInputs open_bundles(std::span<const InputSource> inputs, DumpOptions& dumps,
                          std::span<const std::string> all_batches) {
  OpenedInputs opened;
  std::set<std::string> roots;
  const auto take_files = [&](const std::string& root) {
    if (!roots.insert(root).second) return;
    for (const BundledInput& input : BundleIndex::read(root).inputs) {
      const std::string path = resolve_in_root(root, input.path);
      if (input.kind == "elf") opened.notes.bundled_elfs.push_back(path);
      add_option(input, path, dumps);
    }
    opened.notes.bundles.push_back(root);
  };
  std::ranges::for_each(all_batches, take_files);
  for (size_t position = 0; position < inputs.size(); ++position) {
    const auto add = [&](InputSource source) {
      opened.inputs.push_back(std::move(source));
      opened.origins.push_back(position);
    };
    const std::string* root = path_of(inputs[position]);
    std::error_code error;
    if (root == nullptr || !fs::exists(*root + std::string(kBundleIndexPath), error)) {
      add(inputs[position]);
      opened.notes.has_other_inputs = true;
      continue;
    }
    const auto* renamed = std::get_if<RenamedFile>(&inputs[position]);
    const size_t known = opened.inputs.size();
    for (const BundledInput& input : BundleIndex::read(*root).inputs) {
      if (input.kind != "capture") continue;
      const std::string path = resolve_in_root(*root, input.path);
      renamed != nullptr ? add(RenamedFile{path, renamed->name + input.path}) : add(path);
    }
    take_files(*root);
    if (opened.inputs.size() > known) continue;
    add(Error(*root,
              "is a bundle without captures; make it with --with-captures, or give "
              "it with --sysroot beside a capture"));
  }
  return opened;
}

}  // namespace tconv
