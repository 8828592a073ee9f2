/* Uses only what tconv_ring.h had when it was first released, so leave its calls as they are. After
 * each write, it reads the ring back by the documented format. It is both C and C++. */
#include "tconv_ring.h"

#if __STDC_HOSTED__
static int run(void);
int main(void) { return run(); }
#else
#include "semihosted.h"
#endif

enum { THREAD = 1, NAME, TIME, CHAIN, REGISTERS, SAME, MARKER };
enum { MOST_CELLS = 4096, MOST_BYTES = 400, THREADS = 2 };

struct Entry {
  uint32_t tag;
  uint32_t size;
  uint8_t bytes[MOST_BYTES];
};

static TCONV_RING(profile, MOST_CELLS);
static struct tconv_thread threads[THREADS];
static struct Entry wanted, found, last_sample[THREADS];
static uintptr_t words[40];
static uint32_t seed, repeats, names;

static uint32_t next_random(uint32_t mask) {
  seed ^= seed << 13;
  seed ^= seed >> 17;
  seed ^= seed << 5;
  return seed & mask;
}

static void want(const void* data, size_t size) {
  for (size_t index = 0; index < size; ++index)
    ((volatile uint8_t*)wanted.bytes)[wanted.size++] = ((const uint8_t*)data)[index];
}

static int is_wanted(const struct Entry* entry) {
  if (entry->tag != wanted.tag || entry->size != wanted.size) return 0;
  for (uint32_t index = 0; index < wanted.size; ++index) {
    if (entry->bytes[index] != wanted.bytes[index]) return 0;
  }
  return 1;
}

static uint32_t cell(uint32_t at) { return profile.cells[at & (profile.ring.capacity - 1)]; }

static uint32_t end_of(uint32_t at) { return at + 1 + (((cell(at) >> 8) + 3) >> 2); }

static void read_entry(uint32_t at, struct Entry* entry) {
  entry->tag = cell(at) & 0xff;
  entry->size = cell(at) >> 8;
  for (uint32_t index = 0; index < entry->size && index < MOST_BYTES; ++index) {
    const uint32_t word = cell(at + 1 + (index >> 2));
    entry->bytes[index] = ((const uint8_t*)&word)[index & 3];
  }
}

/* The shape decides the kind of record, its size and its alignment. */
static void write_record(struct tconv_thread* thread, uint32_t time, uint32_t shape) {
  static const char text[] =
      "a marker's text, which is longer than the 64 bytes that the ring keeps";
  const uint32_t count = shape >> 3 & 31;
  wanted.size = 0;
  if ((shape & 7) == 0) {
    wanted.tag = MARKER;
    want(text + count, sizeof text - 1 - count < 64 ? sizeof text - 1 - count : 64);
    tconv_ring_marker(&profile.ring, thread, time, text + count);
  } else if ((shape & 7) < 4) {
    const size_t depth = shape & 2 ? 1 : count;
    wanted.tag = CHAIN;
    want(words, depth * sizeof *words);
    tconv_ring_chain(&profile.ring, thread, time, words, depth);
  } else {
    const uint32_t bits = shape >> 8 & 15;
    const uint32_t mask = ((1U << bits) - 1) << 17;
    const uint8_t* stack = (const uint8_t*)(words + 4) + (shape & 2 ? 0 : shape >> 12 & 3);
    const size_t size = 4 * count + (shape & 2 ? 0 : shape >> 14 & 3);
    wanted.tag = REGISTERS;
    want(&mask, 4);
    want(words, (1 + bits) * sizeof *words);
    want(stack, size);
    tconv_ring_stack(&profile.ring, thread, time, words[0], mask, words + 1, stack, size);
  }
}

static int holds_record(uint32_t at, uint32_t id, uint32_t time) {
  if (cell(at) != (4 << 8 | THREAD) || cell(at + 1) != id) return 0;
  at += 2;
  if ((cell(at) & 0xff) == NAME) {
    read_entry(at, &found);
    if (id != 0 || found.size != 5 || found.bytes[0] != 'f' || found.bytes[4] != 't') return 0;
    ++names;
    at = end_of(at);
  }
  if (cell(at) != (4 << 8 | TIME) || cell(at + 1) != time) return 0;
  at += 2;
  struct Entry* entry = wanted.tag == MARKER ? &found : &last_sample[id];
  if (cell(at) == SAME) {
    ++repeats;
  } else {
    read_entry(at, entry);
  }
  return is_wanted(entry) && end_of(at) == profile.ring.head;
}

static int is_whole(void) {
  const uint32_t used = profile.ring.head - profile.ring.tail;
  uint32_t at = profile.ring.tail;
  for (; at - profile.ring.tail < used; at = end_of(at)) {
    if ((cell(at) & 0xff) < THREAD || (cell(at) & 0xff) > MARKER) return 0;
  }
  return used <= profile.ring.capacity && at == profile.ring.head;
}

static int run(void) {
  uint32_t shape = seed = 1;
  threads[0].name = "first";
  threads[1].id = 1;
  for (uint32_t cells = 16; cells < MOST_CELLS; cells <<= 1) {
    tconv_ring_init(&profile.ring, cells, 1000, 1, (const uint8_t*)"id", 2);
    for (uint32_t time = 0; time < 1000; ++time) {
      const uint32_t at = profile.ring.head;
      const uint32_t dropped = profile.ring.dropped;
      const uint32_t id = next_random(3) == 0;
      if (next_random(3) == 0) shape = next_random(0xffff);
      if (next_random(1)) ((uint8_t*)words)[next_random(127)] ^= 1;
      write_record(&threads[id], time, shape);
      if (profile.ring.dropped != dropped) {
        if (profile.ring.head != at || wanted.size + 32 <= 4 * cells) return 1;
      } else if (!holds_record(at, id, time)) {
        return 2;
      }
      if (!is_whole() || profile.ring.busy || profile.cells[cells] != 0) return 3;
    }
  }
  return repeats > 200 && names > 200 ? 0 : 4;
}
