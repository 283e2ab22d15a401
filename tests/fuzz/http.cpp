#include <string>
#include <vector>

#include "tandem/http/parser.hpp"
#include "tandem/http/target.hpp"
#include "targets.hpp"

namespace tandem::fuzz {
namespace {

using http::Parser;

std::string spelt(const http::Head& head) {
  std::string text = "<head " + std::string(head.method) + ' ' + std::string(head.target);
  for (const std::uint64_t number :
       {std::uint64_t{head.status}, std::uint64_t{head.version}, head.content_length,
        static_cast<std::uint64_t>(head.framing), std::uint64_t{head.keep_alive},
        std::uint64_t{head.expects_continue}}) {
    text += ' ' + std::to_string(number);
  }
  for (const http::Field& field : head.fields) {
    require(http::is_token(field.name), "a field's name is a token");
    require(http::is_field_value(field.value), "a field's value can be sent on");
    text.append("\n").append(field.name).append(": ").append(field.value);
  }
  return text + '>';
}

/// Writes down a parser's events. The parts of a body are joined, since they follow the split.
class Transcript {
 public:
  explicit Transcript(Parser& parser) : parser_(parser) {}

  std::string of(std::string_view input, std::size_t first, std::size_t later) {
    for (std::size_t size = first; !input.empty() && !failed_; size = later) {
      // A buffer of its own, freed at once, lets ASan see a view that the parser kept.
      const std::string_view piece = input.substr(0, size);
      const std::vector<char> copy(piece.begin(), piece.end());
      feed({copy.data(), copy.size()});
      input.remove_prefix(piece.size());
    }
    if (!failed_) note(parser_.finish());
    return text_;
  }

 private:
  void feed(std::string_view input) {
    while (!failed_) {
      const Parser::Event event = parser_.next(input);
      if (event == Parser::Event::need_more) return require(input.empty(), "all is consumed");
      note(event);
    }
  }

  void note(Parser::Event event) {
    if (event == Parser::Event::head) {
      head_ = spelt(parser_.head());
      text_ += head_;
      body_start_ = text_.size();
    } else if (event == Parser::Event::body) {
      require(!parser_.body().empty(), "a part of a body is never empty");
      text_ += parser_.body();
    } else if (event == Parser::Event::end) {
      require(spelt(parser_.head()) == head_, "a head holds until the next one");
      text_ += "<end>";
      body_start_ = text_.size();
    } else if (event == Parser::Event::error) {
      // The part that passes the limit is withheld whole, and its size follows the split.
      if (parser_.error() == http::Error::body_too_large) text_.resize(body_start_);
      text_.append("<error ").append(http::describe(parser_.error()));
      failed_ = true;
    }
  }

  Parser& parser_;
  std::string text_;
  std::string head_;
  std::size_t body_start_ = 0;
  bool failed_ = false;
};

void check_splits(std::string_view input, Parser::Kind kind, Parser::Limits limits) {
  Parser parser(kind, limits);
  const std::string whole = Transcript(parser).of(input, input.size(), 0);
  const std::size_t hash = std::hash<std::string_view>()(input);
  const std::pair<std::size_t, std::size_t> splits[] = {
      {1, 1}, {1 + hash % (input.size() + 1), input.size()}, {1 + hash % 5, 2 + hash % 31}};
  for (const auto& [first, later] : splits) {
    parser.reset();
    const std::string split = Transcript(parser).of(input, first, later);
    require(split == whole, "the events do not depend on the split, nor on earlier connections");
  }
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const unsigned char c : text) encoded += {'%', digits[c / 16], digits[c % 16]};
  return encoded;
}

}  // namespace

void http_parser(std::string_view input) {
  const auto kind = input.starts_with("HT") ? Parser::Kind::response : Parser::Kind::request;
  check_splits(input, kind, {});
  check_splits(input, kind, {.head = 48 + input.size() % 64, .body = input.size() % 16});
}

void request_target(std::string_view input) {
  http::Target target;
  if (!http::parse_target(input, target)) return;
  std::string respelt;
  for (const std::string& segment : target.segments) {
    require(segment != "." && segment != "..", "no segment leaves its folder");
    require(segment.find_first_of(std::string_view("/\0", 2)) == segment.npos,
            "no segment holds a slash or a NUL");
    respelt += '/' + percent_encoded(segment);
  }
  http::Target again{.segments = {"left"}, .query = {{"from", "before"}}};
  require(http::parse_target(respelt.empty() ? "/" : respelt, again), "the path can be respelt");
  require(again.segments == target.segments, "a path is decoded exactly once");
  require(again.query.empty(), "nothing is left of the last target");
}

}  // namespace tandem::fuzz
