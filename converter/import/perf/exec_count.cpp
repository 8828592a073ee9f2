#include "import/perf/exec_count.h"

#include "perf/side_band.h"

namespace tconv {

void ExecCount::change(const perf::Record& record, int64_t by) {
  if (record.type != perf::RecordType::comm) return;
  const std::optional<perf::Comm> comm = perf::Comm::parse(record);
  if (comm && comm->is_exec) to_come_[comm->pid] += by;
}

ProcessTable::SavedState ExecCount::guard(ProcessTable::SavedState saved) const {
  return [this, saved = std::move(saved)](int32_t pid, bool has_parent) {
    const auto execs = to_come_.find(pid);
    return execs != to_come_.end() && execs->second > 0 ? std::nullopt : saved(pid, has_parent);
  };
}

}  // namespace tconv
