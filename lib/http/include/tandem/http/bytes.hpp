#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace tandem::http {

/// A part of a body. Constant and short parts need no allocation.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string owned) : storage_(std::move(owned)) {}

  /// `constant` must outlive the message.
  static Bytes borrow(std::string_view constant) {
    Bytes bytes;
    bytes.storage_ = constant;
    return bytes;
  }

  static Bytes copy(std::string_view text) {
    if (text.size() > sizeof(Short::data)) return std::string(text);
    Bytes bytes;
    Short& copied = bytes.storage_.emplace<Short>();
    copied.size = static_cast<std::uint8_t>(text.copy(copied.data.data(), text.size()));
    return bytes;
  }

  /// Holds until this object is moved or destroyed.
  std::string_view view() const {
    if (const auto* text = std::get_if<Short>(&storage_)) return {text->data.data(), text->size};
    if (const auto* text = std::get_if<std::string>(&storage_)) return *text;
    return std::get<std::string_view>(storage_);
  }

  std::size_t size() const { return view().size(); }
  bool empty() const { return view().empty(); }

 private:
  struct Short {
    std::array<char, 31> data;
    std::uint8_t size;
  };

  std::variant<std::string_view, Short, std::string> storage_;
};

}  // namespace tandem::http
