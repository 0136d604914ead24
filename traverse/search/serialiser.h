#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/caveat.h"
#include "oracle/protocol.h"
#include "traverse/command_path.h"

// The binary form of checkpoints and of messages between ranks. Numbers are LEB128, and containers
// start with their size. A struct joins with `void fields(auto& archive) { archive(a, b); }`.
namespace lockstep {

template <class T>
concept ArchivedNumber = std::unsigned_integral<T> || std::is_enum_v<T>;

class Encoder {
 public:
  explicit Encoder(std::string start = {}) : bytes_(std::move(start)) {}
  void operator()(const auto&... values) { (put(values), ...); }
  [[nodiscard]] std::string take() { return std::exchange(bytes_, {}); }

 private:
  void put(ArchivedNumber auto value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 128; rest >>= 7) bytes_ += static_cast<char>(rest | 128);
    bytes_ += static_cast<char>(rest);
  }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  void put(const Command& command) { (*this)(command.name, command.args); }
  void put(const CommandPath& path) {
    (*this)(path.distinct(), path.size());
    for (auto command = path.begin(); command != path.end(); ++command) put(command.index());
  }
  void put(const Caveat& caveat) { (*this)(caveat.kind, caveat.text, caveat.prevents_pass); }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class Key, class Value>
  void put(const std::map<Key, Value>& items) {
    put(items.size());
    for (const auto& [key, value] : items) (*this)(key, value);
  }
  template <class T>
    requires requires(T value, Encoder encoder) { value.fields(encoder); }
  void put(const T& value) {
    const_cast<T&>(value).fields(*this);
  }

  std::string bytes_;
};

/// Replaces the values that it is given, and never reads past its input. After a failure the values
/// are unspecified.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  bool spells_out_paths = false;  ///< As checkpoints did before format 3.

 private:
  template <ArchivedNumber T>
  void get(T& value) {
    std::uint64_t number = 0;
    bool more = true;
    for (unsigned shift = 0; more && shift < 64 && !rest_.empty(); shift += 7) {
      number |= static_cast<std::uint64_t>(rest_.front() & 127) << shift;
      more = (rest_.front() & 128) != 0;
      rest_.remove_prefix(1);
    }
    value = static_cast<T>(number);
    ok_ = ok_ && !more && static_cast<std::uint64_t>(value) == number;
  }
  // Every element takes a byte or more, which bounds what a damaged size can ask for.
  std::size_t get_size() {
    std::size_t size = 0;
    get(size);
    ok_ = ok_ && size <= rest_.size();
    return ok_ ? size : 0;
  }
  void get(std::string& text) {
    const std::size_t size = get_size();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  void get(Command& command) { (*this)(command.name, command.args); }
  void get(CommandPath& path) {
    std::vector<Command> commands;
    get(commands);
    if (spells_out_paths) {
      path = CommandPath(commands);
      return;
    }
    for (std::size_t left = get_size(), index = 0; left > 0 && ok_; --left) {
      get(index);
      ok_ = ok_ && index < commands.size();
      if (ok_) path.push_back(commands[index]);
    }
  }
  void get(Caveat& caveat) {
    (*this)(caveat.kind, caveat.text, caveat.prevents_pass);
    ok_ = ok_ && caveat.kind <= Caveat::Kind::swallowed;
  }
  template <class T>
  void get(std::optional<T>& value) {
    bool present = false;
    get(present);
    value.reset();
    if (present) get(value.emplace(T{}));
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.clear();
    for (std::size_t left = get_size(); left > 0 && ok_; --left) get(items.emplace_back());
  }
  template <class Key, class Value>
  void get(std::map<Key, Value>& items) {
    items.clear();
    for (std::size_t left = get_size(); left > 0 && ok_; --left) {
      Key key{};
      get(key);
      get(items[key]);
    }
  }
  template <class T>
    requires requires(T value, Decoder decoder) { value.fields(decoder); }
  void get(T& value) {
    value.fields(*this);
  }

  std::string_view rest_;
  bool ok_ = true;
};

[[nodiscard]] std::string encode(const auto& value) {
  Encoder encoder;
  encoder(value);
  return encoder.take();
}

/// Nothing unless the bytes are exactly one T.
template <class T>
[[nodiscard]] std::optional<T> decode(std::string_view bytes) {
  Decoder decoder(bytes);
  T value{};
  decoder(value);
  if (!decoder.ok() || !decoder.at_end()) return std::nullopt;
  return value;
}

}  // namespace lockstep
