#include "traverse/cluster/shard_exchange.h"

#include <algorithm>

#include "traverse/store/state_codec.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kMessagesWorthSharing = 2048;

// Precedes each run of messages in a packet. Ranks run one build, so they agree on its layout.
struct ParcelLabel {
  std::uint32_t shard;
  std::uint32_t count;
};

}  // namespace

// How far the messages for one other rank have been sent.
struct ShardExchange::Outgoing {
  unsigned shard = 0;
  unsigned worker = 0;
  MessageBuffer::Place place;
};

absl::StatusOr<ShardExchange> ShardExchange::create(SearchContext& context,
                                                    std::size_t message_size,
                                                    CompressedStates compressed) {
  ShardExchange exchange(context, message_size);
  exchange.compressed_ = std::move(compressed);
  LOCKSTEP_TRY(context.cluster.agree(exchange.add_buffers()));
  return exchange;
}

absl::Status ShardExchange::add_buffers() {
  const unsigned workers = context_->pool.workers();
  const bool alone = context_->cluster.size() == 1;
  const std::size_t share = context_->plan.exchange_bytes / (alone ? 1 : 2);
  for (unsigned index = 0; index < workers + (alone ? 0 : 1); ++index) {
    const std::size_t bytes = index < workers ? share / workers : share;
    LOCKSTEP_ASSIGN(buffers_.emplace_back(),
                    MessageBuffer::create(message_size_, bytes, context_->disk));
  }
  return absl::OkStatus();
}

absl::Status ShardExchange::status() const {
  for (const auto& buffer : buffers_) LOCKSTEP_TRY(buffer->status());
  return absl::OkStatus();
}

absl::Status ShardExchange::deliver() {
  Cluster& cluster = context_->cluster;
  if (cluster.size() == 1) return status();
  std::vector<Outgoing> shipments(cluster.size());
  for (unsigned peer = 0; peer < cluster.size(); ++peer) {
    shipments[peer].shard = peer == cluster.rank() ? kShards : peer;
  }
  std::vector<std::uint8_t> room;
  for (bool more = true; more;) {
    absl::Status packing;
    std::vector<std::string> parcels;
    for (Outgoing& outgoing : shipments) {
      absl::StatusOr<std::string> packet = pack(outgoing, room);
      packing.Update(packet.status());
      parcels.push_back(std::move(packet).value_or(""));
    }
    for (const std::string& packet : cluster.exchange(std::move(parcels))) unpack(packet);
    packing.Update(status());
    if (compressed_.codec != nullptr) packing.Update(compressed_.codec->coder(0).take_status());
    const bool unsent = std::ranges::any_of(
        shipments, [](const Outgoing& outgoing) { return outgoing.shard < kShards; });
    LOCKSTEP_ASSIGN(more, cluster.any(packing, unsent));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ShardExchange::pack(Outgoing& outgoing,
                                                std::vector<std::uint8_t>& room) const {
  const unsigned ranks = context_->cluster.size();
  const std::size_t limit =
      std::min(context_->plan.exchange_bytes / 8, std::size_t{8} << 20) / ranks + message_size_;
  std::string packet;
  while (outgoing.shard < kShards && packet.size() < limit) {
    LOCKSTEP_ASSIGN(const Messages messages,
                    buffers_[outgoing.worker]->read(outgoing.shard, outgoing.place, room));
    if (messages.count > 0) {
      const ParcelLabel label{outgoing.shard, static_cast<std::uint32_t>(messages.count)};
      packet.append(reinterpret_cast<const char*>(&label), sizeof label);
      if (compressed_.codec != nullptr) {
        append_compressed(messages, packet);
      } else {
        packet += as_text(messages.data, messages.count * message_size_);
      }
      continue;
    }
    outgoing.place = {};
    outgoing.worker = (outgoing.worker + 1) % context_->pool.workers();
    if (outgoing.worker == 0) outgoing.shard += ranks;
  }
  return packet;
}

void ShardExchange::append_compressed(Messages messages, std::string& packet) const {
  StateCodec::Coder& coder = compressed_.codec->coder(0);
  coder.begin_row();
  for (std::size_t index = 0; index < messages.count; ++index) {
    const std::uint8_t* const message = messages.data + index * message_size_;
    std::size_t at = 0;
    for (const std::size_t size : compressed_.sizes) {
      coder.write(message + at, size, packet);
      at += size;
    }
    packet += as_text(message + at, message_size_ - at);
  }
}

void ShardExchange::unpack(std::string_view packet) {
  StateCodec::Coder* const coder =
      compressed_.codec != nullptr ? &compressed_.codec->coder(0) : nullptr;
  while (!packet.empty()) {
    ParcelLabel label{};
    std::memcpy(&label, packet.data(), sizeof label);
    packet.remove_prefix(sizeof label);
    if (coder != nullptr) coder->begin_row();
    for (; label.count > 0; --label.count) {
      std::uint8_t* const message = buffers_.back()->append(label.shard);
      std::size_t at = 0;
      for (std::size_t state = 0; coder != nullptr && state < compressed_.sizes.size(); ++state) {
        const bool is_sound = coder->read(packet, message + at, compressed_.sizes[state]);
        LOCKSTEP_CHECK(is_sound);
        at += compressed_.sizes[state];
      }
      std::memcpy(message + at, packet.data(), message_size_ - at);
      packet.remove_prefix(message_size_ - at);
    }
  }
}

bool ShardExchange::empty() const {
  return std::ranges::all_of(buffers_, [](const auto& buffer) { return buffer->empty(); });
}

std::uint64_t ShardExchange::count(unsigned shard) const {
  std::uint64_t total = 0;
  for (const auto& buffer : buffers_) total += buffer->empty() ? 0 : buffer->count(shard);
  return total;
}

absl::Status ShardExchange::for_each_shard(
    const std::function<absl::Status(unsigned worker, unsigned shard)>& work) const {
  std::vector<unsigned> shards;
  std::uint64_t total = 0;
  const unsigned ranks = context_->cluster.size();
  for (unsigned shard = context_->cluster.rank(); shard < kShards; shard += ranks) {
    const std::uint64_t waiting = count(shard);
    if (waiting > 0) shards.push_back(shard);
    total += waiting;
  }
  return context_->pool.run(
      shards.size(), total >= kMessagesWorthSharing,
      [&](unsigned worker, std::size_t index) { return work(worker, shards[index]); });
}

absl::Status ShardExchange::read(unsigned shard,
                                 const std::function<absl::Status(Messages)>& take) const {
  std::vector<std::uint8_t> room;
  for (const auto& buffer : buffers_) {
    for (MessageBuffer::Place place;;) {
      LOCKSTEP_ASSIGN(const Messages messages, buffer->read(shard, place, room));
      if (messages.count == 0) break;
      LOCKSTEP_TRY(take(messages));
    }
  }
  return absl::OkStatus();
}

void ShardExchange::clear() {
  for (const auto& buffer : buffers_) buffer->clear();
}

}  // namespace lockstep
