// One item a second, taken for three and a half seconds. In virtual time nothing really waits.

#include <chrono>
#include <iostream>
#include <string>

#include "tandem/flux/operators/by_time.hpp"
#include "tandem/flux/operators/delay_elements.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"
#include "tandem/flux/sources/from.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;
using namespace std::chrono_literals;

int main() {
  flux::VirtualTime clock;
  const auto print = [&clock](const std::string& text) {
    std::cout << clock.elapsed() / 1.0s << " s: " << text << '\n';
  };

  flux::from<std::string>({"red", "orange", "yellow", "green", "blue"}) |
      flux::delay_elements(1s, clock) | flux::take(3500ms, clock) |
      flux::subscribe(
          print, [&](const flux::Error& error) { print(flux::message_of(error)); },
          [&] { print("complete"); });
  clock.advance_by(10s);
}
