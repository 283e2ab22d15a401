// An exception in a pipeline becomes an error signal, and on_error_return replaces that by a value.

#include <iostream>
#include <stdexcept>

#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;

int hundred_over(int divisor) {
  if (divisor == 0) throw std::domain_error("division by zero");
  return 100 / divisor;
}

int main() {
  flux::just(1, 2, 0) | flux::map(hundred_over) | flux::on_error_return(-1) |
      flux::subscribe(
          [](int result) { std::cout << result << '\n'; },
          [](const flux::Error& error) { std::cout << flux::message_of(error) << '\n'; },
          [] { std::cout << "complete\n"; });
}
