// Items of a view are lent along a fused chain, and an erased chain is run without a subscription.

#include <span>

#include "common.hpp"

namespace tandem::flux::test {
namespace {

struct Page {
  static inline int copies = 0;

  Page(int page) : number(page) {}
  Page(const Page& other) : number(other.number) { ++copies; }
  Page(Page&&) = default;

  int number;
};

class Copies : public testing::Test {
 protected:
  Copies() { Page::copies = 0; }

  auto pages() { return from(std::span(pages_)); }

  Page pages_[6] = {1, 2, 3, 4, 5, 6};
};

constexpr auto number_of = [](const Page& page) { return page.number; };
constexpr auto even_page = [](const auto& page) { return page.number % 2 == 0; };

TEST_F(Copies, NoneForOperatorsThatOnlyLook) {
  Ints seen;
  concat(pages(), pages()) | skip(1) | take(9) | filter(even_page) | take_while(even_page) |
      take_until(std::not_fn(even_page)) | do_on_next([](const auto&) {}) |
      distinct_until_changed(number_of) | distinct(number_of) | default_if_empty(0) |
      subscribe([&](const Page& page) { seen.push_back(page.number); });
  EXPECT_EQ(seen, (Ints{2, 4, 6}));
  EXPECT_EQ(pages() | count() | block(), 6);
  EXPECT_EQ(pages() | any(even_page) | block(), true);
  EXPECT_EQ(pages() | map(number_of) | block(), 6);
  EXPECT_EQ(pages() | flat_map([](const Page& page) { return just(page.number); }) | block(), 6);
  EXPECT_EQ(just(1, 2) | flat_map([this](int) { return pages(); }) | count() | block(), 12);
  EXPECT_EQ(Page::copies, 0);
}

TEST_F(Copies, OneForEachItemThatIsKeptOrErased) {
  EXPECT_EQ(items_of(pages() | filter(even_page)).size(), 3U);
  EXPECT_EQ(Page::copies, 3);
  EXPECT_EQ(Flux<Page>(pages() | take(2)) | count() | block(), 2);
  EXPECT_EQ(Page::copies, 3 + 2);
}

TEST_F(Copies, AFunctionThatMayChangeItsItemGetsItsOwn) {
  EXPECT_EQ(pages() | map([](auto&& page) { return ++page.number; }) | block(), 7);
  EXPECT_EQ(pages() | map([](Page&& page) { return ++page.number; }) | block(), 7);
  EXPECT_EQ(pages_[5].number, 6);
}

TEST(Draining, GivesWhatASubscriptionGives) {
  VirtualTime clock;
  const Items throwing = naturals(9) | do_on_next([](int x) { x == 7 ? throw Boom() : void(); });
  int drained = 0;
  for (const Entry& entry : catalogue()) {
    for (const Items& source : {Items(), naturals(5), throwing}) {
      const Items pipeline = entry.apply(source, clock);
      if (!pipeline.drainable()) continue;
      ++drained;
      Probe::Record record;
      pipeline | subscribe([&](int x) { record.items.push_back(x); },
                           [&](const Error& error) { record.errors.push_back(error); },
                           [&] { ++record.completions; });
      const Probe::Record expected = Probe::on(pipeline)->record();
      EXPECT_EQ(record.items, expected.items) << entry.name;
      EXPECT_EQ(record.completed(), expected.completed()) << entry.name;
      EXPECT_EQ(record.failed_with<Boom>(), expected.failed_with<Boom>()) << entry.name;
    }
  }
  EXPECT_GT(drained, 30);
}

}  // namespace
}  // namespace tandem::flux::test
