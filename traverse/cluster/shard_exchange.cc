#include "traverse/cluster/shard_exchange.h"

#include <algorithm>

namespace lockstep {
namespace {

constexpr std::uint64_t kMessagesWorthSharing = 2048;

// Precedes each run of messages in a parcel. Ranks run one build, so they agree on its layout.
struct ParcelLabel {
  std::uint32_t shard;
  std::uint32_t count;
};

}  // namespace

// How far the messages for one other rank have been sent.
struct Mail::Shipment {
  unsigned shard = 0;
  unsigned worker = 0;
  Spool::Place place;
};

absl::StatusOr<Mail> Mail::create(Crew& crew, std::size_t message_size) {
  Mail mail(crew, message_size);
  LOCKSTEP_TRY(crew.cluster.agree(mail.add_spools()));
  return mail;
}

absl::Status Mail::add_spools() {
  const unsigned workers = crew_->pool.workers();
  const bool alone = crew_->cluster.size() == 1;
  const std::size_t share = crew_->plan.mail_bytes / (alone ? 1 : 2);
  for (unsigned index = 0; index < workers + (alone ? 0 : 1); ++index) {
    const std::size_t bytes = index < workers ? share / workers : share;
    LOCKSTEP_ASSIGN(spools_.emplace_back(), Spool::create(message_size_, bytes, crew_->disk));
  }
  return absl::OkStatus();
}

absl::Status Mail::status() const {
  for (const auto& spool : spools_) LOCKSTEP_TRY(spool->status());
  return absl::OkStatus();
}

absl::Status Mail::deliver() {
  Cluster& cluster = crew_->cluster;
  if (cluster.size() == 1) return status();
  std::vector<Shipment> shipments(cluster.size());
  for (unsigned peer = 0; peer < cluster.size(); ++peer) {
    shipments[peer].shard = peer == cluster.rank() ? kShards : peer;
  }
  std::vector<std::uint8_t> room;
  for (bool more = true; more;) {
    absl::Status packing;
    std::vector<std::string> parcels;
    for (Shipment& shipment : shipments) {
      absl::StatusOr<std::string> parcel = pack(shipment, room);
      packing.Update(parcel.status());
      parcels.push_back(std::move(parcel).value_or(""));
    }
    for (const std::string& parcel : cluster.exchange(std::move(parcels))) unpack(parcel);
    packing.Update(status());
    const bool unsent = std::ranges::any_of(
        shipments, [](const Shipment& shipment) { return shipment.shard < kShards; });
    LOCKSTEP_ASSIGN(more, cluster.any(packing, unsent));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Mail::pack(Shipment& shipment, std::vector<std::uint8_t>& room) const {
  const unsigned ranks = crew_->cluster.size();
  const std::size_t limit =
      std::min(crew_->plan.mail_bytes / 8, std::size_t{8} << 20) / ranks + message_size_;
  std::string parcel;
  while (shipment.shard < kShards && parcel.size() < limit) {
    LOCKSTEP_ASSIGN(const Messages messages,
                    spools_[shipment.worker]->read(shipment.shard, shipment.place, room));
    if (messages.count > 0) {
      const ParcelLabel label{shipment.shard, static_cast<std::uint32_t>(messages.count)};
      parcel.append(reinterpret_cast<const char*>(&label), sizeof label);
      parcel += as_text(messages.data, messages.count * message_size_);
      continue;
    }
    shipment.place = {};
    shipment.worker = (shipment.worker + 1) % crew_->pool.workers();
    if (shipment.worker == 0) shipment.shard += ranks;
  }
  return parcel;
}

void Mail::unpack(std::string_view parcel) {
  while (!parcel.empty()) {
    ParcelLabel label{};
    std::memcpy(&label, parcel.data(), sizeof label);
    parcel.remove_prefix(sizeof label);
    for (; label.count > 0; --label.count, parcel.remove_prefix(message_size_)) {
      std::memcpy(spools_.back()->append(label.shard), parcel.data(), message_size_);
    }
  }
}

bool Mail::empty() const {
  return std::ranges::all_of(spools_, [](const auto& spool) { return spool->empty(); });
}

std::uint64_t Mail::count(unsigned shard) const {
  std::uint64_t total = 0;
  for (const auto& spool : spools_) total += spool->empty() ? 0 : spool->count(shard);
  return total;
}

absl::Status Mail::for_each_shard(
    const std::function<absl::Status(unsigned worker, unsigned shard)>& work) const {
  std::vector<unsigned> shards;
  std::uint64_t total = 0;
  const unsigned ranks = crew_->cluster.size();
  for (unsigned shard = crew_->cluster.rank(); shard < kShards; shard += ranks) {
    const std::uint64_t waiting = count(shard);
    if (waiting > 0) shards.push_back(shard);
    total += waiting;
  }
  return crew_->pool.run(
      shards.size(), total >= kMessagesWorthSharing,
      [&](unsigned worker, std::size_t index) { return work(worker, shards[index]); });
}

absl::Status Mail::read(unsigned shard, const std::function<absl::Status(Messages)>& take) const {
  std::vector<std::uint8_t> room;
  for (const auto& spool : spools_) {
    for (Spool::Place place;;) {
      LOCKSTEP_ASSIGN(const Messages messages, spool->read(shard, place, room));
      if (messages.count == 0) break;
      LOCKSTEP_TRY(take(messages));
    }
  }
  return absl::OkStatus();
}

void Mail::clear() {
  for (const auto& spool : spools_) spool->clear();
}

}  // namespace lockstep
