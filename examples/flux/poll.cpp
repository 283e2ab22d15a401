// Polls until there is a result, waiting 5, 10, 15... seconds between the tries, in virtual time.

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>

#include "tandem/flux/mono.hpp"
#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;
using namespace std::chrono_literals;

int main() {
  flux::VirtualTime clock;
  const auto print = [&clock](const std::string& text) {
    std::cout << clock.elapsed() / 1s << " s: " << text << '\n';
  };

  int tries = 0;
  const auto fetch_report = [&] {
    if (++tries == 4) return flux::Mono<std::string>::just("the report");
    print("not yet");
    return flux::Mono<std::string>::empty();
  };

  flux::defer(fetch_report) |
      flux::repeat_when_empty(
          10, [](std::int64_t repeat) { return repeat * 5s; }, clock) |
      flux::subscribe(print);
  clock.advance_by(1h);
}
