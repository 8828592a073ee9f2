#include "sources/jit_names.h"

namespace tconv {
namespace {

class JitNames final : public NameSource {
 public:
  explicit JitNames(std::shared_ptr<const JitCode> code) : code_(std::move(code)) {}

  FoundNames look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                     ThreadPool& /*pool*/) const override {
    Selection selection(offsets, 0, [](FileOffset offset) { return offset.value; });
    InlineChains lines;
    lines.chains.resize(selection.addresses.size());
    for (size_t index = 0; options.inline_frames && index < lines.chains.size(); ++index) {
      const jit::Line* line = code_->line_at(selection.addresses[index]);
      if (line != nullptr) lines.chains[index] = {{nullptr, line->file, line->number}};
    }
    SymbolTable table = code_->table_for(selection.addresses);
    return FoundNames::from_table(std::move(selection), std::move(table), options.style,
                                  std::move(lines));
  }

 private:
  std::shared_ptr<const JitCode> code_;
};

}  // namespace

std::unique_ptr<NameSource> jit_names(std::shared_ptr<const JitCode> code) {
  return std::make_unique<JitNames>(std::move(code));
}

}  // namespace tconv
