// A loop whose work is all in inlined library templates, and in libm below them.
#include <complex>
#include <random>

#include "tracer.h"

int main(int argc, char** /*argv*/) {
  std::minstd_rand engine(static_cast<unsigned>(argc));
  std::uniform_real_distribution<double> uniform(-1e5, 1e5);
  double sum = 0;
  trace_on();
  for (int round = 0; round < 3; ++round) {
    const std::complex<double> point(uniform(engine), uniform(engine));
    sum += std::norm(point) + std::abs(point);
  }
  trace_off();
  trace_finish();
  return sum > 0 ? 0 : 1;
}
