#include "tracer.h"

extern "C" {
void first(int value);
void second(int value);
}

int main() {
  trace_on();
  for (int round = 0; round < 5; ++round) first(round);
  second(1);
  trace_off();
  trace_finish();
}
