#include "canonical/sha256.h"

// The EVP interface allocates on every initialisation, which costs more than hashing a small state.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <cstring>
#include <new>
#include <utility>

#include "base/text.h"

namespace lockstep {
namespace {

SHA256_CTX* context_in(unsigned char* storage) {
  return std::launder(reinterpret_cast<SHA256_CTX*>(storage));
}

}  // namespace

std::optional<Digest> Digest::from_hex(std::string_view hex) {
  const auto bytes = hex.size() == kHexSize ? lockstep::from_hex(hex) : std::nullopt;
  if (!bytes) return std::nullopt;
  Digest digest;
  std::memcpy(digest.bytes.data(), bytes->data(), digest.bytes.size());
  return digest;
}

char* Digest::write_hex(char* out) const {
  // The compiler's portable vectors: sixteen digits at a time on any processor that can.
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  const auto put = [&out](Bytes nibbles) {
    const Bytes digits = nibbles + '0' + ((nibbles > 9) & ('a' - '0' - 10));
    std::memcpy(std::exchange(out, out + sizeof digits), &digits, sizeof digits);
  };
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Bytes)) {
    Bytes half;
    std::memcpy(&half, &bytes[at], sizeof half);
    const Bytes high = half >> 4;
    const Bytes low = half & 15;
    put(__builtin_shufflevector(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    put(__builtin_shufflevector(high, low, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                31));
  }
  return out;
}

std::string Digest::hex() const {
  std::string text(kHexSize, '\0');
  write_hex(text.data());
  return text;
}

Sha256::Sha256() {
  static_assert(sizeof(SHA256_CTX) <= sizeof context_ && alignof(SHA256_CTX) <= 8);
  SHA256_Init(new (context_.data()) SHA256_CTX);
}

void Sha256::update(std::string_view bytes) {
  SHA256_Update(context_in(context_.data()), bytes.data(), bytes.size());
}

Digest Sha256::finish() {
  Digest digest;
  SHA256_Final(digest.bytes.data(), context_in(context_.data()));
  SHA256_Init(context_in(context_.data()));
  return digest;
}

Digest sha256(std::string_view bytes) {
  SHA256_CTX context;
  Digest digest;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.bytes.data(), &context);
  return digest;
}

}  // namespace lockstep
