#include "perf/ordered_records.h"

namespace tconv::perf {

OrderedRecords::OrderedRecords(const PerfFile& file, const AttrTable& attrs, ThreadPool* pool) {
  for (const PerfFile::Part& part : file.parts) readers_.emplace_back(file, part, attrs, pool);
  taken_ = &readers_.front();
}

bool OrderedRecords::Part::advance() {
  record = reader->next();
  if (record != nullptr) time = reader->time();
  return record != nullptr;
}

const Record* OrderedRecords::next_of_many() {
  if (!std::exchange(has_begun_, true)) {
    for (RecordReader& reader : readers_) {
      if (Part part{.reader = &reader}; part.advance()) merger_.add(part, UINT64_MAX);
    }
    merger_.flush();
  } else if (merger_.size() > 0) {
    merger_.advance();
  }
  const Part* part = merger_.next();
  if (part == nullptr) return nullptr;
  taken_ = part->reader;
  return part->record;
}

double OrderedRecords::fraction_read() const {
  double sum = 0;
  for (const RecordReader& reader : readers_) sum += reader.fraction_read();
  return sum / static_cast<double>(readers_.size());
}

}  // namespace tconv::perf
