#include "traverse/store/edge_store.h"

#include <algorithm>
#include <bit>

#include "base/little_endian.h"
#include "traverse/store/varint.h"

namespace lockstep {
namespace {

// The last two bytes of a chunk say how many of the others are filled.
constexpr std::size_t kEdgeChunkBytes = 1024;
constexpr std::size_t kEdgeChunkRoom = kEdgeChunkBytes - 2 - 2 * kMostVarintBytes;
constexpr std::size_t kEdgeChunksRead = 64;
constexpr std::size_t kEdgeWindowBytes = 2048;
constexpr std::size_t kSourcesAtOnce = 1024;

std::uint64_t zigzag(std::uint64_t step) { return step << 1 ^ (0 - (step >> 63)); }
std::uint64_t unzigzag(std::uint64_t code) { return code >> 1 ^ (0 - (code & 1)); }

// Reads a little ahead, since neighbouring targets are often wanted together.
class LogWindow {
 public:
  explicit LogWindow(const ByteLog& log) : log_(log) {}

  absl::StatusOr<const std::uint8_t*> read(std::uint64_t offset, std::size_t size) {
    if (offset < begin_ || offset + size > end_) {
      begin_ = offset;
      end_ = std::min(log_.size(), offset + std::max(size, kEdgeWindowBytes));
      LOCKSTEP_ASSIGN(bytes_, log_.read(begin_, end_ - begin_, room_));
    }
    return bytes_ + (offset - begin_);
  }

 private:
  const ByteLog& log_;
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  const std::uint8_t* bytes_ = nullptr;
  std::vector<std::uint8_t> room_;
};

}  // namespace

EdgeStore::EdgeStore(Disk& disk, std::size_t memory_bytes)
    : disk_(&disk),
      memory_bytes_(memory_bytes),
      log_(std::make_unique<ByteLog>(disk, memory_bytes)) {}

void EdgeStore::add(std::uint32_t target, StateNumber source) {
  const std::uint64_t number = std::uint64_t{source.shard} << 32 | source.position;
  if (filled_ == 0) {
    chunk_.resize(kEdgeChunkBytes);
  } else if (number == last_source_ && target == last_target_) {
    return;
  }
  auto* const chunk = reinterpret_cast<std::uint8_t*>(chunk_.data());
  const std::uint64_t source_step = zigzag(number - std::exchange(last_source_, number));
  const std::uint64_t target_step =
      zigzag(std::uint64_t{target} - std::exchange(last_target_, target));
  greatest_source_ = std::max(greatest_source_, source.position);
  ++count_;
  filled_ = static_cast<std::size_t>(
      put_varint(target_step, put_varint(source_step, chunk + filled_)) - chunk);
  if (filled_ > kEdgeChunkRoom) flush();
}

void EdgeStore::flush() {
  chunk_[kEdgeChunkBytes - 2] = static_cast<char>(filled_);
  chunk_[kEdgeChunkBytes - 1] = static_cast<char>(filled_ >> 8);
  if (status_.ok()) status_ = log_->append(chunk_);
  filled_ = last_source_ = last_target_ = 0;
}

std::size_t EdgeStore::source_bytes() const {
  return (std::bit_width(greatest_source_) + kShardBits + 7) / 8;
}

absl::Status EdgeStore::index(std::uint32_t targets, std::size_t room_bytes) {
  if (is_indexed_ || empty()) return absl::OkStatus();
  if (filled_ > 0) flush();
  LOCKSTEP_TRY(status_);
  const std::size_t most_edges =
      std::min<std::size_t>(room_bytes / 2 / (sizeof(Edge) + 5) + 1, UINT32_MAX);
  const std::uint64_t ranges =
      std::max<std::uint64_t>(count_ / most_edges, targets / (room_bytes / 8 + 1)) + 1;
  const auto range_size = static_cast<std::uint32_t>(targets / ranges + 1);
  auto index = std::make_unique<ByteLog>(*disk_, memory_bytes_);
  std::vector<Edge> edges;
  edges.reserve(std::min<std::uint64_t>(most_edges, count_) + kEdgeChunkBytes);
  std::vector<std::uint8_t> room;
  for (std::uint64_t first = 0; first < targets; first += range_size) {
    const auto size =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(range_size, targets - first));
    const std::uint8_t* chunk = nullptr;
    for (std::uint64_t offset = 0; offset < log_->size();
         offset += kEdgeChunkBytes, chunk += kEdgeChunkBytes) {
      if (constexpr std::size_t kRead = kEdgeChunksRead * kEdgeChunkBytes; offset % kRead == 0) {
        LOCKSTEP_ASSIGN(
            chunk, log_->read(offset, std::min<std::uint64_t>(kRead, log_->size() - offset), room));
      }
      const std::uint8_t* const end =
          chunk + (chunk[kEdgeChunkBytes - 2] | chunk[kEdgeChunkBytes - 1] << 8);
      std::uint64_t source = 0;
      std::uint64_t target = 0;
      for (const std::uint8_t* next = chunk; next < end;) {
        source += unzigzag(take_varint(next));
        target += unzigzag(take_varint(next));
        if (target - first >= size) continue;
        edges.push_back(
            {static_cast<std::uint32_t>(target - first),
             {static_cast<std::uint32_t>(source >> 32), static_cast<std::uint32_t>(source)}});
      }
      if (edges.size() < most_edges && offset + kEdgeChunkBytes < log_->size()) continue;
      LOCKSTEP_TRY(write_part(static_cast<std::uint32_t>(first), size, edges, *index));
      edges.clear();
    }
  }
  log_ = std::move(index);
  is_indexed_ = true;
  return absl::OkStatus();
}

// A counting sort, from the back, so that each count ends as its target's start.
absl::Status EdgeStore::write_part(std::uint32_t first_target, std::uint32_t targets,
                                   std::span<const Edge> edges, ByteLog& index) {
  if (edges.empty()) return absl::OkStatus();
  std::vector<std::uint32_t> starts(targets + std::size_t{1});
  for (const Edge& edge : edges) ++starts[edge.target];
  for (std::size_t target = 1; target < starts.size(); ++target)
    starts[target] += starts[target - 1];
  const std::size_t width = source_bytes();
  std::vector<std::uint8_t> sources(edges.size() * width);
  for (const Edge& edge : edges) {
    std::uint8_t* const place = &sources[--starts[edge.target] * width];
    const std::uint64_t code =
        std::uint64_t{edge.source.position} << kShardBits | edge.source.shard;
    for (std::size_t byte = 0; byte < width; ++byte)
      place[byte] = static_cast<std::uint8_t>(code >> 8 * byte);
  }
  parts_.push_back({first_target, targets, index.size()});
  LOCKSTEP_TRY(index.append(
      {reinterpret_cast<const char*>(starts.data()), starts.size() * sizeof(std::uint32_t)}));
  return index.append(as_text(sources.data(), sources.size()));
}

absl::Status EdgeStore::sources_of(std::span<const std::uint32_t> targets,
                                   std::vector<StateNumber>& sources,
                                   const std::function<void()>& take) const {
  LogWindow starts(*log_);
  LogWindow codes(*log_);
  const std::size_t width = source_bytes();
  for (const Part& part : parts_) {
    const std::uint64_t codes_offset =
        part.offset + (part.targets + std::uint64_t{1}) * sizeof(std::uint32_t);
    for (auto target = std::ranges::lower_bound(targets, part.first_target);
         target != targets.end() && *target - part.first_target < part.targets; ++target) {
      std::uint32_t range[2];
      LOCKSTEP_ASSIGN(
          const std::uint8_t* const bounds,
          starts.read(part.offset + std::uint64_t{*target - part.first_target} * sizeof range[0],
                      sizeof range));
      std::memcpy(range, bounds, sizeof range);
      for (std::uint64_t next = range[0]; next < range[1]; next += kSourcesAtOnce) {
        const std::size_t count = std::min<std::uint64_t>(kSourcesAtOnce, range[1] - next);
        LOCKSTEP_ASSIGN(const std::uint8_t* const bytes,
                        codes.read(codes_offset + next * width, count * width));
        for (std::size_t at = 0; at < count; ++at) {
          std::uint64_t code = 0;
          std::memcpy(&code, bytes + at * width, sizeof code);
          code = little_endian<std::uint64_t>(code) & ((std::uint64_t{1} << 8 * width) - 1);
          sources.push_back({static_cast<std::uint32_t>(code % kShards),
                             static_cast<std::uint32_t>(code >> kShardBits)});
        }
        if (sources.size() >= kSourcesAtOnce) take();
      }
    }
  }
  take();
  return absl::OkStatus();
}

}  // namespace lockstep
