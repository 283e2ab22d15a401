// Five items in batches of three. The chain is synchronous, so it compiles to one loop.

#include <iostream>
#include <vector>

#include "tandem/flux/operators/buffer.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;

int main() {
  flux::just("apple", "banana", "cherry", "damson", "elder") | flux::buffer(3) |
      flux::subscribe([](const std::vector<const char*>& batch) {
        for (const char* const& fruit : batch)
          std::cout << fruit << (&fruit == &batch.back() ? '\n' : ' ');
      });
}
