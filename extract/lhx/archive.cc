#include "extract/lhx/archive.h"

#include <algorithm>
#include <set>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::lhx {
namespace {

constexpr std::uint64_t kEntrySize = 18;
constexpr std::uint64_t kNameSize = 13;
constexpr std::uint64_t kPictureHeaderSize = 16;

// The output of an LZSS stream, and the window on it that copies address.
class LzssOutput {
 public:
  LzssOutput() { std::fill_n(ring_.begin(), kStart, ' '); }

  void put(char byte) {
    ring_[(kStart + bytes.size()) % kRingSize] = byte;
    bytes += byte;
  }
  void copy(std::size_t from, std::size_t count) {
    for (std::size_t at = from; at < from + count; ++at) put(ring_[at % kRingSize]);
  }

  std::string bytes;

 private:
  static constexpr std::size_t kRingSize = 4096;
  static constexpr std::size_t kStart = 0xFEE;
  std::array<char, kRingSize> ring_{};
};

// Reads from the reader's offset to `end`. Memory follows the input, not the declared size.
absl::StatusOr<std::string> unpack_lzss(CheckedReader& lib, std::uint64_t end) {
  if (end - lib.offset() < 4) return lib.refusal(lib.offset(), "the unpacked size is cut off");
  const std::uint64_t size = lib.u32();
  LzssOutput output;
  // A set bit above the flags marks when they run out.
  for (unsigned flags = 1; output.bytes.size() < size; flags >>= 1) {
    if (flags == 1 && lib.offset() < end) flags = lib.u8() | 0x100U;
    const std::uint64_t item = lib.offset();
    const bool is_literal = (flags & 1) != 0;
    if (end - item < (is_literal ? 1U : 2U)) {
      return lib.refusal(item, cat("the LZSS data ends after ", output.bytes.size(), " of ",
                                   counted(size, "byte")));
    }
    const std::uint8_t first = lib.u8();
    if (is_literal) {
      output.put(static_cast<char>(first));
      continue;
    }
    const std::uint8_t second = lib.u8();
    output.copy(first + 256 * (second >> 4), (second & 15) + 3);
    if (output.bytes.size() > size) {
      return lib.refusal(item, cat("an LZSS copy runs past the unpacked size of ", size));
    }
  }
  if (lib.offset() == end) return std::move(output.bytes);
  return lib.refusal(lib.offset(),
                     counted(end - lib.offset(), "byte") + " left after the LZSS data");
}

absl::StatusOr<Image> unpack_picture(CheckedReader& lib, const ByteRange& range) {
  if (range.size < kPictureHeaderSize || lib.bytes(4) != "PXPK") {
    return lib.refusal(range.offset, "expected a PXPK picture header");
  }
  const unsigned colors = lib.u16();
  Image image{lib.u16(), lib.at(range.offset + 10).u16(), {}};
  lib.skip(4);
  LOCKSTEP_ASSIGN(const std::string packed, unpack_lzss(lib, range.offset + range.size));
  const std::uint64_t bits = colors == 4 ? 2 : colors == 16 ? 4 : colors == 256 ? 8 : 0;
  const std::uint64_t count = std::uint64_t{image.width} * image.height;
  if (packed.empty() || count * bits != packed.size() * 8) {
    return lib.refusal(
        range.offset, cat(counted(packed.size(), "byte"), " do not make a picture of ", image.width,
                          "x", image.height, " in ", colors, " colours"));
  }
  for (std::uint64_t bit = 0; bit < count * bits; bit += bits) {
    const unsigned index = static_cast<std::uint8_t>(packed[bit / 8]) >> (8 - bits - bit % 8);
    const auto grey = static_cast<std::uint8_t>(index % colors * 255 / (colors - 1));
    image.pixels.push_back({grey, grey, grey, 255});
  }
  return image;
}

absl::Status unpack(CheckedReader& lib, Member& member, ImportResult& result) {
  const auto [offset, size] = member.stored;
  lib.at(offset);
  if (member.method == Member::Method::stored) {
    member.bytes = lib.bytes(size);
  } else if (member.method == Member::Method::lzss) {
    LOCKSTEP_ASSIGN(member.bytes, unpack_lzss(lib, offset + size));
  } else if (member.method == Member::Method::picture) {
    member.bytes = lib.skip(size);
    if (auto picture = unpack_picture(lib.at(offset), member.stored); picture.ok()) {
      member.picture = *std::move(picture);
    } else {
      result.warn(lib, offset,
                  cat("picture ", member.name, " is only kept as stored (",
                      message_of(picture.status()).substr(lib.name().size() + 2), ")"));
    }
  } else {
    return lib.refusal(offset, cat("packing method ", member.method_name(), " is not supported"));
  }
  return absl::OkStatus();
}

bool is_safe_file_name(const std::string& name) {
  const auto is_unsafe = [](unsigned char c) {
    return c < ' ' || c == 0x7F || c == '/' || c == '\\' || c == ':';
  };
  return !name.empty() && name != "." && name.find("..") == std::string::npos &&
         std::none_of(name.begin(), name.end(), is_unsafe);
}

// Includes the entry that only marks the end.
std::vector<Member> read_table(CheckedReader& lib) {
  lib.expect(kArchiveMagic, "the signature EALIB");
  const std::uint64_t entries = lib.u16() + 1;
  lib.require(lib.offset(), entries * kEntrySize, "the member table");
  std::uint64_t lowest = lib.offset() + entries * kEntrySize;
  std::vector<Member> members;
  std::set<std::string> names;
  while (lib.ok() && members.size() < entries) {
    const std::uint64_t entry = lib.offset();
    const std::string_view name = lib.bytes(kNameSize);
    Member member{.name = std::string(name.substr(0, name.find('\0'))),
                  .method = static_cast<Member::Method>(lib.u8()),
                  .stored = {lib.u32(), 0}};
    if (member.stored.offset < lowest || member.stored.offset > lib.size()) {
      lib.fail(lib.offset() - 4,
               cat("expected a member offset from ", hex_number(lowest), " to the end at ",
                   hex_number(lib.size()), ", found ", hex_number(member.stored.offset)));
    }
    if (!is_safe_file_name(member.name)) {
      member.status = lib.refusal(entry, "its name is not a plain file name");
    } else if (!names.insert(member.name).second) {
      member.status = lib.refusal(entry, "an earlier member has the same name");
    }
    if (!members.empty()) members.back().stored.size = member.stored.offset - lowest;
    lowest = member.stored.offset;
    members.push_back(std::move(member));
  }
  return members;
}

}  // namespace

std::string Member::method_name() const {
  switch (method) {
    case Method::stored:
      return "stored";
    case Method::lzss:
      return "lzss";
    case Method::picture:
      return "pxpk";
    case Method::implode:
      return "implode";
  }
  return hex_number(static_cast<std::uint8_t>(method));
}

absl::StatusOr<Imported<std::vector<Member>>> read_archive(CheckedReader& lib) {
  ImportResult result{.parser = "lhx-archive"};
  std::vector<Member> members = read_table(lib);
  LOCKSTEP_TRY(lib.status());
  if (const std::uint64_t end = members.back().stored.offset; end < lib.size()) {
    result.warn(lib, end, counted(lib.size() - end, "trailing byte") + " not understood");
  }
  members.pop_back();
  for (Member& member : members) {
    if (member.status.ok()) member.status = unpack(lib, member, result);
    if (member.status.ok()) continue;
    member.status =
        bad_input(cat(message_of(member.status), " (member '", printable(member.name), "')"));
  }
  LOCKSTEP_TRY(result.add_source(lib));
  return Imported<std::vector<Member>>{std::move(result), std::move(members)};
}

}  // namespace lockstep::lhx
