#include "base/parallel_write.h"

#include <algorithm>
#include <deque>

namespace tconv {

void write_in_parallel(size_t count, Sink& sink, ThreadPool& pool,
                       const std::function<void(size_t, size_t, Sink&)>& encode) {
  constexpr size_t kRowsInPiece = 4096;
  struct Piece {
    StringSink bytes;
    ThreadPool::Task task;
  };
  std::deque<Piece> pieces;
  for (size_t begin = 0; begin < count || !pieces.empty(); pieces.pop_front()) {
    for (; begin < count && pieces.size() < size_t{2} * pool.jobs(); begin += kRowsInPiece) {
      Piece& piece = pieces.emplace_back();
      piece.task = pool.submit([&encode, &piece, begin, count] {
        encode(begin, std::min(begin + kRowsInPiece, count), piece.bytes);
        piece.bytes.finish();
      });
    }
    pieces.front().task.wait();
    sink.write(pieces.front().bytes.text());
  }
}

}  // namespace tconv
