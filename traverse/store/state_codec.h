#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traverse/store/record_layout.h"
#include "traverse/store/word_tree.h"

namespace lockstep {

/// How often each word of a record's key, and of its other bytes, changed in a sample of steps.
struct WordChanges {
  explicit WordChanges(const RecordLayout& record_layout);
  void add(const std::uint8_t* before, const std::uint8_t* after);

  RecordLayout layout;
  std::array<std::vector<std::uint32_t>, 2> counts;
  std::uint64_t steps = 0;
  std::uint64_t total = 0;
};

/// Compresses *raw* records into *stored* ones of at most 16 bytes, without loss. Stored records
/// mean nothing outside this process and their order depends on timing, so whatever is reported,
/// saved or sent goes by their content.
class StateCodec {
 public:
  /// One thread's part. After a failure, results are meaningless until take_status has been called.
  class alignas(64) Coder {
   public:
    explicit Coder(StateCodec& codec);

    /// Padded, and valid until another record is unfolded, compared, written or read.
    /// `next`, if given, is the record that will be unfolded after it.
    const std::uint8_t* unfold(const std::uint8_t* stored, const std::uint8_t* next = nullptr);
    /// Quickest for records that are like the last one unfolded. Each gets a shard by its key.
    /// Those that `statuses`, if given, shows as lost are left out.
    void fold(const std::uint8_t* raw, std::size_t count, const std::uint8_t* statuses,
              std::uint8_t* stored, std::uint8_t* shards);
    /// Of two stored records with one key: whether the first has the lower raw bytes.
    bool precedes(const std::uint8_t* one, const std::uint8_t* other);

    // Between processes, a row of records or keys is what changes from each to the next.
    void begin_row() { unfold(codec_.entry_.data()); }
    /// `size` is that of a stored key or a stored record.
    void write(const std::uint8_t* stored, std::size_t size, std::string& row);
    /// False if the row is damaged.
    bool read(std::string_view& row, std::uint8_t* stored, std::size_t size);

    /// Of the record that was read last.
    [[nodiscard]] unsigned shard() const;

    absl::Status take_status() { return nodes_.take_status(); }

   private:
    std::uint64_t root_of(std::size_t part, const std::uint8_t* stored);
    void set_root(std::size_t part, std::uint64_t root, std::uint8_t* stored);

    StateCodec& codec_;
    NodeTable::User nodes_;
    std::vector<std::uint8_t> raw_;
    std::vector<std::uint8_t> compared_;
    std::array<std::optional<WordTree>, 2> trees_;
  };

  /// What it takes beside its nodes.
  [[nodiscard]] static std::size_t fixed_bytes(const RecordLayout& raw, unsigned workers);

  StateCodec(const WordChanges& changes, Disk& disk, std::size_t node_bytes, unsigned workers);
  /// Rows begin from the entry, a raw record.
  absl::Status open(std::string_view entry);

  [[nodiscard]] RecordLayout stored_layout() const;
  [[nodiscard]] Coder& coder(unsigned worker) { return coders_[worker]; }

 private:
  // The key, or the other bytes. A short one has no shape, and is stored as it is.
  struct Part {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::size_t stored_offset = 0;
    std::size_t stored_size = 0;
    std::optional<TreeShape> shape;
  };

  RecordLayout raw_;
  std::array<Part, 2> parts_;
  NodeTable table_;
  std::deque<Coder> coders_;
  std::array<std::uint8_t, 2 * kRecordPadding> entry_{};
};

}  // namespace lockstep
