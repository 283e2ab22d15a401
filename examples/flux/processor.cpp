// A processor is a subscriber on one side and a publisher on the other.

#include <iostream>

#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/processor.hpp"
#include "tandem/flux/schedulers/immediate.hpp"
#include "tandem/flux/submission_publisher.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;

int main() {
  flux::SubmissionPublisher<int> publisher(flux::schedulers::immediate());
  const flux::Processor<int, int> large_only(flux::filter([](int x) { return x > 123; }));

  publisher.flux() | flux::subscribe_with(large_only);
  large_only | flux::subscribe(
                   [](int x) { std::cout << x << '\n'; },
                   [](const flux::Error& error) { std::cout << flux::message_of(error) << '\n'; },
                   [] { std::cout << "complete\n"; });

  publisher.submit(123);
  publisher.submit(321);
  publisher.close();
}
