// The program behind the demo capture. Nearly all of its work is in inlined library templates.
// It links no C library, so the capture converts the same way on every machine.
#include <algorithm>
#include <array>
#include <complex>
#include <random>

namespace {

std::array<double, 20000> powers;

[[gnu::noinline]] void measure(std::mt19937_64& engine) {
  std::uniform_real_distribution<double> amplitude(-1, 1);
  for (double& power : powers) {
    for (int wave = 0; wave < 4; ++wave) {
      power += std::norm(std::complex(amplitude(engine), amplitude(engine)));
    }
  }
}

[[gnu::noinline]] double strongest() {
  std::ranges::make_heap(powers);
  std::ranges::sort_heap(powers);
  return powers.back();
}

}  // namespace

int main() {
  static std::mt19937_64 engine(1);
  double peak = 0;
  for (int round = 0; round < 200; ++round) {
    measure(engine);
    peak = std::max(peak, strongest());
  }
  return peak > 0 ? 0 : 1;
}
