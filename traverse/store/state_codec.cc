#include "traverse/store/state_codec.h"

#include <mutex>

#include "sim/plugin_abi.h"

namespace lockstep {
namespace {

// A key is stored as its root. The other bytes seldom differ, so their root gets a number too.
constexpr std::array<std::size_t, 2> kFoldedSizes = {8, 4};
constexpr std::size_t kLongestUnfolded = 8;

std::array<std::size_t, 2> part_sizes(const RecordLayout& layout) {
  return {layout.key_size(), layout.size() - layout.key_size()};
}

}  // namespace

WordChanges::WordChanges(const RecordLayout& record_layout) : layout(record_layout) {
  for (std::size_t part = 0; part < 2; ++part)
    counts[part].resize((part_sizes(layout)[part] + 3) / 4);
}

void WordChanges::add(const std::uint8_t* before, const std::uint8_t* after) {
  ++steps;
  for (std::size_t part = 0; part < 2; ++part) {
    const std::size_t size = part_sizes(layout)[part];
    for (std::size_t at = 0; at < size; ++at) {
      if (before[at] == after[at]) continue;
      ++counts[part][at / 4];
      ++total;
      at |= 3;
    }
    before += size;
    after += size;
  }
}

std::size_t StateCodec::fixed_bytes(const RecordLayout& raw, unsigned workers) {
  return raw.size() * (8 + std::size_t{4} * workers);
}

StateCodec::StateCodec(const WordChanges& changes, Disk& disk, std::size_t node_bytes,
                       unsigned workers)
    : raw_(changes.layout), table_(disk, node_bytes, workers) {
  for (std::size_t at = 0; at < 2; ++at) {
    Part& part = parts_[at];
    part.offset = at == 0 ? 0 : parts_[0].size;
    part.stored_offset = at == 0 ? 0 : parts_[0].stored_size;
    part.size = part_sizes(raw_)[at];
    if (part.size > kLongestUnfolded) part.shape.emplace(changes.counts[at]);
    part.stored_size = part.shape ? kFoldedSizes[at] : part.size;
  }
  while (coders_.size() < workers) coders_.emplace_back(*this);
}

absl::Status StateCodec::open(std::string_view entry) {
  LOCKSTEP_TRY(table_.open());
  const std::string padded = std::string(entry) + std::string(kRecordPadding, '\0');
  std::uint8_t shard = 0;
  coder(0).fold(as_bytes(padded), 1, nullptr, entry_.data(), &shard);
  return coder(0).take_status();
}

RecordLayout StateCodec::stored_layout() const {
  return {parts_[0].stored_size + parts_[1].stored_size, parts_[0].stored_size};
}

StateCodec::Coder::Coder(StateCodec& codec)
    : codec_(codec), nodes_(codec.table_), raw_(codec.raw_.size() + kRecordPadding) {
  for (std::size_t at = 0; at < 2; ++at) {
    const Part& part = codec.parts_[at];
    if (part.shape)
      trees_[at].emplace(*part.shape, nodes_, std::span(raw_).subspan(part.offset, part.size));
  }
}

inline std::uint64_t StateCodec::Coder::root_of(std::size_t part, const std::uint8_t* stored) {
  std::uint64_t root = 0;
  std::uint32_t number = 0;
  if (part == 0) {
    std::memcpy(&root, stored, sizeof root);
    return root;
  }
  std::memcpy(&number, stored + codec_.parts_[1].stored_offset, sizeof number);
  return nodes_.pair_of(number);
}

inline void StateCodec::Coder::set_root(std::size_t part, std::uint64_t root,
                                        std::uint8_t* stored) {
  if (part == 0) {
    std::memcpy(stored, &root, sizeof root);
    return;
  }
  const std::uint32_t number = nodes_.number_of(root, 0);
  std::memcpy(stored + codec_.parts_[1].stored_offset, &number, sizeof number);
}

const std::uint8_t* StateCodec::Coder::unfold(const std::uint8_t* stored,
                                              const std::uint8_t* next) {
  const std::lock_guard lock(nodes_);
  if (next != nullptr && trees_[0]) trees_[0]->prefetch(root_of(0, next));
  for (std::size_t at = 0; at < 2; ++at) {
    const Part& part = codec_.parts_[at];
    if (trees_[at]) {
      trees_[at]->unfold(root_of(at, stored));
    } else if (part.size > 0) {
      std::memcpy(&raw_[part.offset], stored + part.stored_offset, part.size);
    }
  }
  return raw_.data();
}

void StateCodec::Coder::fold(const std::uint8_t* raw, std::size_t count,
                             const std::uint8_t* statuses, std::uint8_t* stored,
                             std::uint8_t* shards) {
  const std::lock_guard lock(nodes_);
  const std::size_t stored_size = codec_.stored_layout().size();
  for (std::size_t index = 0; index < count;
       ++index, raw += codec_.raw_.size(), stored += stored_size) {
    if (statuses != nullptr && statuses[index] == LOCKSTEP_LOST) continue;
    if (!trees_[0]) shards[index] = static_cast<std::uint8_t>(codec_.raw_.shard_of(raw));
    for (std::size_t at = 0; at < 2; ++at) {
      const Part& part = codec_.parts_[at];
      if (trees_[at]) {
        const WordTree::Folded folded = trees_[at]->fold(raw + part.offset);
        set_root(at, folded.root, stored);
        if (at == 0) shards[index] = static_cast<std::uint8_t>(shard_of_hash(folded.hash));
      } else if (part.size > 0) {
        std::memcpy(stored + part.stored_offset, raw + part.offset, part.size);
      }
    }
  }
}

unsigned StateCodec::Coder::shard() const {
  return trees_[0] ? shard_of_hash(trees_[0]->hash()) : codec_.raw_.shard_of(raw_.data());
}

bool StateCodec::Coder::precedes(const std::uint8_t* one, const std::uint8_t* other) {
  const Part& part = codec_.parts_[1];
  if (!trees_[1])
    return std::memcmp(one + part.stored_offset, other + part.stored_offset, part.size) < 0;
  const std::lock_guard lock(nodes_);
  trees_[1]->unfold(root_of(1, one));
  compared_.assign(&raw_[part.offset], &raw_[part.offset + part.size]);
  trees_[1]->unfold(root_of(1, other));
  return std::memcmp(compared_.data(), &raw_[part.offset], part.size) < 0;
}

void StateCodec::Coder::write(const std::uint8_t* stored, std::size_t size, std::string& row) {
  const std::lock_guard lock(nodes_);
  for (std::size_t at = 0; at < 2 && codec_.parts_[at].stored_offset < size; ++at) {
    const Part& part = codec_.parts_[at];
    if (trees_[at]) {
      trees_[at]->write_changes(root_of(at, stored), row);
    } else {
      row += as_text(stored + part.stored_offset, part.size);
    }
  }
}

bool StateCodec::Coder::read(std::string_view& row, std::uint8_t* stored, std::size_t size) {
  const std::lock_guard lock(nodes_);
  for (std::size_t at = 0; at < 2 && codec_.parts_[at].stored_offset < size; ++at) {
    const Part& part = codec_.parts_[at];
    if (trees_[at]) {
      std::uint64_t root = 0;
      if (!trees_[at]->read_changes(row, root)) return false;
      set_root(at, root, stored);
    } else {
      if (row.size() < part.size) return false;
      std::memcpy(stored + part.stored_offset, row.data(), part.size);
      if (part.size > 0) std::memcpy(&raw_[part.offset], row.data(), part.size);
      row.remove_prefix(part.size);
    }
  }
  return true;
}

}  // namespace lockstep
