/* A profiler's ring for firmware. tconv finds it in any dump of the memory that holds it.
 *
 *   TCONV_RING(profile, 2048);                        // 2048 cells of four bytes
 *   static struct tconv_thread idle = {1, "idle"};
 *
 *   tconv_ring_init(&profile.ring, 2048, CLOCK_HZ, TICKS_PER_SAMPLE, build_id, build_id_size);
 *   tconv_ring_chain(&profile.ring, &idle, now, addresses, count);    // from a timer interrupt
 *
 * Freestanding C99 for GCC and clang: no allocation, no division, no library. The oldest records
 * make room for new ones. A write may interrupt another, and is then dropped and counted. Give each
 * core a ring of its own. docs/firmware.md has the format.
 */
#ifndef TCONV_RING_H
#define TCONV_RING_H

#include <stddef.h>
#include <stdint.h>

/* Its cells follow it in memory. Positions count cells, and only ever grow. */
struct tconv_ring {
  uint32_t magic[2];
  uint32_t version;
  uint32_t version_inverted;
  uint32_t word_size;
  uint32_t clock_rate;
  uint32_t ticks_per_sample;
  uint32_t capacity;
  uint32_t head;
  uint32_t tail;
  uint32_t dropped;
  uint32_t busy;
  uint32_t build_id_size;
  uint8_t build_id[32];
};

/* `cell_count` must be a power of two. */
#define TCONV_RING(name, cell_count) \
  struct {                           \
    struct tconv_ring ring;          \
    uint32_t cells[cell_count];      \
  } name

/* Set the first two members, and leave the rest zero. The name may be null. */
struct tconv_thread {
  uint32_t id;
  const char* name;
  uint32_t has_written;
  uint32_t named_at;
  uint32_t sampled_at;
};

/* The inner workings, down to the next such comment. */

enum {
  TCONV_THREAD = 1,
  TCONV_NAME,
  TCONV_TIME,
  TCONV_CHAIN,
  TCONV_REGISTERS,
  TCONV_SAME,
  TCONV_MARKER
};

struct tconv_piece {
  const void* data;
  size_t size; /* A multiple of four, in all but an entry's last piece. */
};

/* Volatile, so that a dump at any instruction sees the writes in their order. */
typedef volatile struct tconv_ring tconv_live_ring;

static inline volatile uint32_t* tconv_cell(tconv_live_ring* ring, uint32_t position) {
  return (volatile uint32_t*)(ring + 1) + (position & (ring->capacity - 1));
}

static inline uint32_t tconv_cells_for(size_t size) { return (uint32_t)((size + 3) >> 2); }

static inline size_t tconv_text_size(const char* text) {
  size_t size = 0;
  while (size < 64 && text[size] != '\0') ++size;
  return size;
}

/* Writes an entry at `at` and returns its end. With `compare`, it writes nothing, and returns `at`
 * unless that very entry is there. */
static inline uint32_t tconv_entry(tconv_live_ring* ring, uint32_t at, uint32_t tag,
                                   const struct tconv_piece* pieces, size_t count, int compare) {
  uint32_t end = at + 1;
  for (; count > 0; --count, ++pieces) {
    for (size_t done = 0; done < pieces->size; done += 4, ++end) {
      uint32_t cell = 0;
      for (size_t byte = 0; byte < 4 && done + byte < pieces->size; ++byte) {
        ((unsigned char*)&cell)[byte] = ((const unsigned char*)pieces->data)[done + byte];
      }
      if (!compare) *tconv_cell(ring, end) = cell;
      if (compare && *tconv_cell(ring, end) != cell) return at;
    }
    tag += (uint32_t)pieces->size << 8;
  }
  if (!compare) *tconv_cell(ring, at) = tag;
  return *tconv_cell(ring, at) == tag ? end : at;
}

static inline uint32_t tconv_put(tconv_live_ring* ring, uint32_t at, uint32_t tag, const void* data,
                                 size_t size) {
  const struct tconv_piece piece = {data, size};
  return tconv_entry(ring, at, tag, &piece, 1, 0);
}

/* The tail moves before a record is written, and the head after. So what lies between them is
 * always whole. */
static inline void tconv_append(tconv_live_ring* ring, struct tconv_thread* thread, uint32_t time,
                                uint32_t tag, const struct tconv_piece* pieces, size_t count) {
  /* Names and stacks are written anew this often, so that little depends on what was overwritten.
   */
  const uint32_t recent = ring->capacity >> 3;
  uint32_t at = ring->head;
  const int is_named = !thread->name || (thread->has_written && at - thread->named_at < recent);
  const size_t name_size = is_named ? 0 : tconv_text_size(thread->name);
  const uint32_t last = thread->sampled_at;
  if (tag != TCONV_MARKER && (thread->has_written & 2) && at - last < recent &&
      last - ring->tail < at - ring->tail &&
      tconv_entry(ring, last, tag, pieces, count, 1) != last) {
    tag = TCONV_SAME;
    count = 0;
  }
  size_t size = 0;
  for (size_t index = 0; index < count; ++index) size += pieces[index].size;
  const uint32_t cells =
      5 + tconv_cells_for(size) + (is_named ? 0 : 1 + tconv_cells_for(name_size));
  if (size >= (size_t)1 << 24 || cells > ring->capacity) {
    ring->dropped = ring->dropped + 1;
    return;
  }
  while (at + cells - ring->tail > ring->capacity) {
    ring->tail = ring->tail + 1 + tconv_cells_for(*tconv_cell(ring, ring->tail) >> 8);
  }
  at = tconv_put(ring, at, TCONV_THREAD, &thread->id, 4);
  if (!is_named) {
    thread->named_at = at;
    at = tconv_put(ring, at, TCONV_NAME, thread->name, name_size);
  }
  at = tconv_put(ring, at, TCONV_TIME, &time, 4);
  thread->has_written |= 1;
  if (tag != TCONV_SAME && tag != TCONV_MARKER) {
    thread->sampled_at = at;
    thread->has_written |= 2;
  }
  ring->head = tconv_entry(ring, at, tag, pieces, count, 0);
}

static inline void tconv_write(tconv_live_ring* ring, struct tconv_thread* thread, uint32_t time,
                               uint32_t tag, const struct tconv_piece* pieces, size_t count) {
  if (ring->busy) {
    ring->dropped = ring->dropped + 1;
    return;
  }
  ring->busy = 1;
  __asm__ volatile("" ::: "memory"); /* An interrupt may use the same thread. */
  tconv_append(ring, thread, time, tag, pieces, count);
  __asm__ volatile("" ::: "memory");
  ring->busy = 0;
}

/* The interface. A time is the reading of a free-running 32-bit clock. */

/* Call it before the first write. `ticks_per_sample` is zero if samples are not periodic. The build
 * id lets tconv refuse a wrong ELF file; its size may be zero. */
static inline void tconv_ring_init(struct tconv_ring* plain, uint32_t cell_count,
                                   uint32_t clock_rate, uint32_t ticks_per_sample,
                                   const uint8_t* build_id, size_t build_id_size) {
  tconv_live_ring* ring = plain;
  ring->magic[0] = 0;
  ring->version = 1;
  ring->version_inverted = ~(uint32_t)1;
  ring->word_size = sizeof(uintptr_t);
  ring->clock_rate = clock_rate;
  ring->ticks_per_sample = ticks_per_sample;
  ring->capacity = cell_count;
  ring->head = 0;
  ring->tail = 0;
  ring->dropped = 0;
  ring->busy = 0;
  if (build_id_size > sizeof ring->build_id) build_id_size = sizeof ring->build_id;
  ring->build_id_size = (uint32_t)build_id_size;
  for (size_t index = 0; index < build_id_size; ++index) ring->build_id[index] = build_id[index];
  ring->magic[1] = 0x676e7276;
  ring->magic[0] = 0x6e6f6374;
}

/* A sample: the interrupted address, then any return addresses. */
static inline void tconv_ring_chain(struct tconv_ring* ring, struct tconv_thread* thread,
                                    uint32_t time, const uintptr_t* addresses, size_t count) {
  const struct tconv_piece piece = {addresses, count * sizeof *addresses};
  tconv_write(ring, thread, time, TCONV_CHAIN, &piece, 1);
}

/* A sample for tconv to unwind. `registers` has a value for each bit of `mask`, lowest first, by
 * DWARF's numbers. The stack pointer must be among them, and `stack` is what it points to. */
static inline void tconv_ring_stack(struct tconv_ring* ring, struct tconv_thread* thread,
                                    uint32_t time, uintptr_t pc, uint32_t mask,
                                    const uintptr_t* registers, const void* stack,
                                    size_t stack_size) {
  size_t count = 0;
  for (uint32_t left = mask; left != 0; left &= left - 1) ++count;
  const struct tconv_piece pieces[4] = {
      {&mask, 4}, {&pc, sizeof pc}, {registers, count * sizeof pc}, {stack, stack_size}};
  tconv_write(ring, thread, time, TCONV_REGISTERS, pieces, 4);
}

/* A moment on the timeline, with up to 64 bytes of text. */
static inline void tconv_ring_marker(struct tconv_ring* ring, struct tconv_thread* thread,
                                     uint32_t time, const char* text) {
  const struct tconv_piece piece = {text, tconv_text_size(text)};
  tconv_write(ring, thread, time, TCONV_MARKER, &piece, 1);
}

#endif
