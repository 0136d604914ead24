#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// A SHA-256.
struct Digest {
  static constexpr std::size_t kHexSize = 64;

  /// Takes either letter case.
  [[nodiscard]] static std::optional<Digest> from_hex(std::string_view hex);
  /// Lower case.
  [[nodiscard]] std::string hex() const;
  /// Writes kHexSize characters and returns the end.
  char* write_hex(char* out) const;
  bool operator==(const Digest&) const = default;

  std::array<std::uint8_t, 32> bytes{};
};

/// Hashes input that arrives in pieces.
class Sha256 {
 public:
  Sha256();
  void update(std::string_view bytes);
  /// The hash of all input so far. The next update starts a new one.
  [[nodiscard]] Digest finish();

 private:
  alignas(8) std::array<unsigned char, 128> context_;  // OpenSSL's, kept out of this header.
};

[[nodiscard]] Digest sha256(std::string_view bytes);

}  // namespace lockstep
