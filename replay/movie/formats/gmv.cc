#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

constexpr std::size_t kGmvHeaderSize = 64;
constexpr std::size_t kGmvFrameSize = 3;
constexpr std::size_t kGmvVersion = 0x0F;
constexpr std::size_t kGmvPadKinds = 0x14;
constexpr std::size_t kGmvFlags = 0x16;
constexpr std::string_view kGmvButtons[] = {"up", "down",  "left", "right", "a", "b",
                                            "c",  "start", "x",    "y",     "z", "mode"};

}  // namespace

absl::Status read_gmv(std::string_view bytes, Movie& movie) {
  movie.format = "gmv";
  movie.system = "genesis";
  LOCKSTEP_TRY(require_bytes(bytes, kGmvHeaderSize, "its header", movie));
  const unsigned flags = bytes[kGmvVersion] >= 'A' ? little_endian_at(bytes, kGmvFlags, 1) : 0;
  if ((flags & 0x80) != 0) movie.add_note(kPalNote);
  if ((flags & 0x40) != 0) movie.starts_from = "a save state of Gens";
  const bool has_third_pad = (flags & 0x20) != 0;
  std::vector<PadBits> pads;
  for (unsigned pad = 0; pad < (has_third_pad ? 3 : 2); ++pad) pads.emplace_back(pad, kGmvButtons);
  for (std::size_t at = kGmvHeaderSize; at < bytes.size(); at += kGmvFrameSize) {
    LOCKSTEP_TRY(require_bytes(bytes, at + kGmvFrameSize, "its last frame", movie));
    // A clear bit is a pressed button.
    const std::uint32_t pressed = ~little_endian_at(bytes, at, kGmvFrameSize);
    MovieFrame& frame = movie.frames.emplace_back();
    for (unsigned pad = 0; pad < pads.size(); ++pad) {
      const bool has_six = !has_third_pad && bytes[kGmvPadKinds + pad] != '3';
      const std::uint32_t more = has_six ? pressed >> (16 + 4 * pad) & 15 : 0;
      LOCKSTEP_TRY(pads[pad].hold((pressed >> 8 * pad & 0xFF) | more << 8, frame, movie));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep
