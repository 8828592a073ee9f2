#include "locate/bundle_index.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <iomanip>
#include <sstream>

#include "base/error.h"
#include "base/text_file.h"
#include "base/text_lines.h"

namespace tconv {
namespace {

constexpr std::string_view kTitle = "tconv bundle, version ";
constexpr uint64_t kIndexVersion = 2;
constexpr std::string_view kEntryWord = "served";
constexpr std::string_view kRewriteWord = "rewritten";
constexpr std::string_view kInputWord = "input";

uint64_t key_of_text(std::string_view text) { return llvm::xxh3_64bits(llvm::StringRef(text)); }

std::string normal_path(std::string_view path) {
  return (std::filesystem::path("/") / path).lexically_normal();
}

}  // namespace

// Its ends hold its header and the times of its first and last samples.
uint64_t bundle_key_of(Bytes capture) {
  const size_t part = std::min<size_t>(capture.size(), 65536);
  return key_of_text(fmt::format("{} {}{}", capture.size(), as_text(capture.first(part)),
                                 as_text(capture.last(part))));
}

uint64_t bundle_key_of(const RecordingMachine& machine) {
  return key_of_text(
      fmt::format("{} {} {}", machine.architecture, machine.hostname, machine.kernel_release));
}

uint64_t bundle_key_of(const RunningKernel& kernel) {
  const uint64_t build =
      kernel.build_id.empty() ? bundle_key_of(kernel.machine) : bundle_key_of(kernel.build_id);
  return key_of_text(fmt::format("{} {}", build, kernel.base_address));
}

uint64_t bundle_key_of(const BuildId& build_id) { return key_of_text(build_id.comparable()); }

BundleIndex BundleIndex::read(const std::string& root) {
  const std::string file = root + std::string(kBundleIndexPath);
  BundleIndex index;
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return index;
  std::istringstream lines(read_text_file(file));
  for (std::string word; lines >> word;) {
    if (word == kInputWord) {
      BundledInput& input = index.inputs.emplace_back();
      lines >> input.kind >> std::quoted(input.path) >> std::quoted(input.detail);
      if (!lines) throw Error(file, "is cut or damaged; copy the bundle again");
      continue;
    }
    if (word != kEntryWord && word != kRewriteWord) {
      std::string rest;
      std::getline(lines, rest);
      word += rest;
      if (word.starts_with(kTitle) &&
          parse_number(trimmed(std::string_view(word).substr(kTitle.size())), 10) > kIndexVersion)
        throw Error(root, "is a bundle that a newer tconv made; use that release");
      continue;
    }
    BundleEntry entry;
    std::string path;
    lines >> std::hex >> entry.key >> std::dec;
    if (word == kRewriteWord) {
      uint64_t time = 0;
      lines >> time >> std::quoted(path);
      index.rewrites_by_key[entry.key][path] = time;
    } else {
      lines >> entry.variant >> entry.inode.device_major >> entry.inode.device_minor >>
          entry.inode.inode >> entry.inode.generation >> std::quoted(entry.hostname) >>
          std::quoted(path);
      index.add(path, entry);
    }
    if (!lines) throw Error(file, "is cut or damaged; copy the bundle again");
  }
  return index;
}

std::string BundleIndex::text() const {
  std::ostringstream lines;
  lines << kTitle << kIndexVersion << "\nUse it with: tconv CAPTURE --sysroot THIS_FOLDER\n";
  for (const auto& [path, by_key] : entries_) {
    for (const auto& [key, entry] : by_key) {
      lines << fmt::format("{} {:016x} {} {} {} {} {} ", kEntryWord, key, entry.variant,
                           entry.inode.device_major, entry.inode.device_minor, entry.inode.inode,
                           entry.inode.generation)
            << std::quoted(entry.hostname) << ' ' << std::quoted(path) << '\n';
    }
  }
  for (const auto& [key, rewrites] : rewrites_by_key) {
    for (const auto& [path, time] : rewrites)
      lines << fmt::format("{} {:016x} {} ", kRewriteWord, key, time) << std::quoted(path) << '\n';
  }
  for (const auto& [kind, path, detail] : inputs)
    lines << kInputWord << ' ' << kind << ' ' << std::quoted(path) << ' ' << std::quoted(detail)
          << '\n';
  return lines.str();
}

std::string BundleIndex::place_of(std::string_view path, uint32_t variant) {
  if (variant == 0) return normal_path(path);
  return fmt::format("{}/{}{}", kBundleVariantsPath, variant, normal_path(path));
}

std::vector<BundleEntry> BundleIndex::entries_of(std::string_view path) const {
  std::vector<BundleEntry> found;
  const auto listed = empty() ? entries_.end() : entries_.find(normal_path(path));
  if (listed == entries_.end()) return found;
  for (const auto& [key, entry] : listed->second) found.push_back(entry);
  return found;
}

void BundleIndex::add(std::string_view path, const BundleEntry& entry) {
  entries_[normal_path(path)][entry.key] = entry;
}

}  // namespace tconv
