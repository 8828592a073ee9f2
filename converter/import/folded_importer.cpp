#include "base/text_memo.h"
#include "folded/folded_reader.h"
#include "import/importers.h"
#include "import/named_images.h"

namespace tconv {
namespace {

// Takes a mark such as "_[k]" off a name.
char take_mark(std::string_view& name) {
  if (!name.ends_with(']')) return ' ';
  for (const std::string_view mark : {"_[k]", "_[j]", "_[i]"}) {
    if (name.size() <= mark.size() || !name.ends_with(mark)) continue;
    name.remove_suffix(mark.size());
    return mark[2];
  }
  return ' ';
}

class FoldedImporter {
 public:
  explicit FoldedImporter(ProfileBuilder& builder)
      : builder_(builder),
        event_(builder.add_event({.name = "events"})),
        kernel_(mapping_of_one_address(
            {0}, named_image(builder.images(), "[kernel]", BinaryKind::kernel))),
        jit_(mapping_of_one_address(
            {0}, named_image(builder.images(), "[JIT]", BinaryKind::anonymous))) {}

  void add(std::string_view stack, uint64_t weight) {
    const std::string_view root = take_folded_name(stack, true);
    const auto [thread, is_new] = threads_.try_emplace(root);
    if (is_new)
      thread->second = builder_.add_thread({builder_.add_process(), 0, 0, root, root}, true);
    builder_.add_sample(
        thread->second, {event_, SampleTotals::of_equal_periods(weight, weight)},
        [&] { return CallStack{stacks_.get(stack, [&] { return intern(stack); })}; });
  }

 private:
  StackId intern(std::string_view names) {
    StackId stack;
    std::string_view rest = names;
    if (!rest.empty()) take_folded_name(rest);
    while (!names.empty()) {
      // A frame is a name, and those after it that are marked as inlined.
      const char* end = rest.begin();
      for (; !rest.empty(); end = rest.begin()) {
        if (std::string_view name = take_folded_name(rest); take_mark(name) != 'i') break;
      }
      const std::string_view frame(names.begin(), end);
      stack = builder_.push(stack, frames_.get(frame, [&] { return add_frame(frame); }));
      names.remove_prefix(frame.size());
    }
    return stack;
  }

  LocationId add_frame(std::string_view names) {
    calls_.clear();
    const Mapping* mapping = nullptr;
    while (!names.empty()) {
      std::string_view name = take_folded_name(names);
      const char mark = take_mark(name);
      if (mark == 'k' || mark == 'j') mapping = mark == 'k' ? &kernel_ : &jit_;
      // Without a symbol, pprof leaves the name as it is.
      calls_.push_back(is_mangled(name) ? NamedCall{.system_name = name}
                                        : NamedCall{name.empty() ? "[unknown]" : name});
    }
    return builder_.add_frame(CodeFrame{{0}, mapping, calls_});
  }

  ProfileBuilder& builder_;
  EventId event_;
  Mapping kernel_;
  Mapping jit_;
  boost::unordered_flat_map<std::string_view, SampledThread, TextHash> threads_;
  TextMemo<StackId> stacks_;
  TextMemo<LocationId> frames_;
  std::vector<NamedCall> calls_;
};

}  // namespace

CaptureFacts import_folded(const Input& input, ProfileBuilder& builder) {
  FoldedImporter importer(builder);
  CaptureFacts facts{.recorder = Recorder::unknown};
  facts.bad_lines = read_folded(input, std::bind_front(&FoldedImporter::add, &importer));
  if (const uint64_t zeroed = zero_bytes_in(as_text(input.file.bytes())))
    facts.report(Diagnostic::zeroed_bytes, {}, zeroed);
  return facts;
}

}  // namespace tconv
