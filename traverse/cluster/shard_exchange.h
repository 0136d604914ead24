#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "traverse/search/context.h"
#include "traverse/store/message_buffer.h"

namespace lockstep {

class StateCodec;

/// The stored keys or records that each message starts with, if they are compressed.
struct CompressedStates {
  StateCodec* codec = nullptr;
  std::vector<std::size_t> sizes;
};

/// Fixed-size messages from any worker to the rank that owns a shard. They arrive in no particular
/// order, so nothing that a search reports may depend on one. Post, deliver, read, then clear.
class ShardExchange {
 public:
  /// Collective.
  static absl::StatusOr<ShardExchange> create(SearchContext& context, std::size_t message_size,
                                              CompressedStates compressed = {});

  [[nodiscard]] std::size_t message_size() const { return message_size_; }
  [[nodiscard]] MessageBuffer& outbox(unsigned worker) { return *buffers_[worker]; }

  /// Collective.
  absl::Status deliver();
  /// Whether this rank has neither posted nor received anything.
  [[nodiscard]] bool empty() const;
  [[nodiscard]] std::uint64_t count(unsigned shard) const;
  /// Runs `work` in parallel on this rank's shards that have messages.
  absl::Status for_each_shard(
      const std::function<absl::Status(unsigned worker, unsigned shard)>& work) const;
  /// Passes all the shard's messages to `take`, some at a time.
  absl::Status read(unsigned shard, const std::function<absl::Status(Messages)>& take) const;
  void clear();

 private:
  struct Outgoing;

  ShardExchange(SearchContext& context, std::size_t message_size)
      : context_(&context), message_size_(message_size) {}
  absl::Status add_buffers();
  [[nodiscard]] absl::Status status() const;
  absl::StatusOr<std::string> pack(Outgoing& outgoing, std::vector<std::uint8_t>& room) const;
  void append_compressed(Messages messages, std::string& packet) const;
  void unpack(std::string_view packet);

  SearchContext* context_;
  std::size_t message_size_;
  CompressedStates compressed_;
  std::vector<std::unique_ptr<MessageBuffer>>
      buffers_;  // One a worker, then one for other ranks' messages.
};

}  // namespace lockstep
