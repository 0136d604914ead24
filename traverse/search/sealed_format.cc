#include "traverse/search/sealed_format.h"

#include "base/cat.h"
#include "traverse/store/record_layout.h"

namespace lockstep {
namespace {

constexpr std::size_t kChecksumSize = 16;

std::string checksum_text(std::string_view bytes) {
  return cat(absl::Hex(hash_bytes(bytes), absl::kZeroPad16));
}

}  // namespace

std::string SealedFormat::with_checksum(std::string bytes) {
  bytes += checksum_text(bytes);
  return bytes;
}

absl::StatusOr<SealedFormat::Content> SealedFormat::open(std::string_view bytes) const {
  if (!bytes.starts_with(magic) || bytes.size() <= magic.size() + kChecksumSize) {
    return absl::DataLossError("it is not a checkpoint, or is cut off");
  }
  std::string_view body = bytes.substr(0, bytes.size() - kChecksumSize);
  if (checksum_text(body) != bytes.substr(body.size())) {
    return absl::DataLossError("its checksum is wrong");
  }
  body.remove_prefix(magic.size());
  const unsigned found = static_cast<std::uint8_t>(body.front());
  if (found == 0 || found > version) {
    return bad_input(cat("checkpoint version ", found, " is not from 1 to ", version,
                         ", which this Lockstep reads"));
  }
  return Content{found, body.substr(1)};
}

}  // namespace lockstep
