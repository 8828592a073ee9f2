#include "sources/jit_names.h"
#include "jit/python_code.h"

namespace tconv {
namespace {

class JitNames final : public NameSource {
 public:
  explicit JitNames(std::shared_ptr<const JitCode> code) : code_(std::move(code)) {}

  FoundNames look_up(std::span<const FileOffset> offsets, const NamingOptions& options,
                     ThreadPool& /*pool*/) const override {
    Selection selection(offsets, 0, [](FileOffset offset) { return offset.value; });
    SymbolTable table = code_->table_for(selection.addresses);
    InlineChains lines;
    lines.chains.resize(selection.addresses.size());
    for (size_t index = 0; options.inline_frames && index < lines.chains.size(); ++index) {
      const uint64_t offset = selection.addresses[index];
      if (const jit::Line* line = code_->line_at(offset)) {
        lines.chains[index] = {{nullptr, line->file, line->number}};
      } else if (const SymbolTable::Symbol* function = table.find(offset)) {
        lines.chains[index] = {{nullptr, python::file_of(function->name)}};
      }
    }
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
