#include "oracle/target/native/write_watch.h"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "oracle/target/native/forking.h"

namespace lockstep::native {
namespace {

constexpr std::size_t kMostWatchpoints = 4;
constexpr std::uint64_t kLargestWatchedRange = 64;

std::uint64_t page_of(std::uint64_t address) { return address & ~(target::kPageBytes - 1); }

// The whole words that hold the ranges, which may take fewer watchpoints than the ranges do.
std::vector<MemoryRange> in_whole_words(std::span<const MemoryRange> ranges,
                                        std::size_t word_size) {
  std::vector<MemoryRange> words;
  for (const MemoryRange& range : ranges) {
    const std::uint64_t first = range.address & ~(word_size - 1);
    words.push_back(
        {first, (range.address + range.size - first + word_size - 1) & ~(word_size - 1)});
  }
  return words;
}

}  // namespace

std::vector<target::Watchpoint> watchpoints_for(std::span<const MemoryRange> ranges,
                                                std::size_t word_size) {
  std::vector<target::Watchpoint> points;
  for (const MemoryRange& range : ranges) {
    for (std::uint64_t done = 0; done < std::min(range.size, kLargestWatchedRange);) {
      std::uint64_t size = word_size;
      while ((range.address + done) % size != 0 || done + size > range.size) size /= 2;
      const target::Watchpoint point{.address = range.address + done,
                                     .size = static_cast<std::uint8_t>(size)};
      if (std::ranges::count(points, point) == 0) points.push_back(point);
      done += size;
    }
  }
  return points;
}

absl::Status WriteWatch::begin(Tracer& tracer, std::span<const MemoryRange> ranges,
                               std::span<const target::Mapping> mappings, std::uint64_t scratch,
                               bool protects_pages) {
  others_ = tracer.debug_registers();
  scratch_ = scratch;
  const std::size_t room = kMostWatchpoints - others_.size();
  own_ = watchpoints_for(ranges, tracer.word_size());
  if (own_.size() > room)
    own_ = watchpoints_for(in_whole_words(ranges, tracer.word_size()), tracer.word_size());
  std::map<std::uint64_t, bool> pages;
  bool can_protect = scratch != 0;
  for (const MemoryRange& range : ranges) {
    for (std::uint64_t page = page_of(range.address); page < range.address + range.size;
         page += target::kPageBytes) {
      const auto mapping =
          std::ranges::find_if(mappings, [&](const auto& one) { return one.holds(page); });
      // A page that comes later cannot be protected now, and a signal needs its stack.
      can_protect &= mapping != mappings.end() && mapping->name != "[stack]";
      if (mapping != mappings.end() && mapping->is_writable) pages[page] = mapping->is_executable;
    }
  }
  if (!can_protect || (own_.size() <= room && !protects_pages)) {
    is_partial_ = own_.size() > room;
    own_.resize(std::min(own_.size(), room));
    std::vector<target::Watchpoint> all = others_;
    all.insert(all.end(), own_.begin(), own_.end());
    absl::Status status = tracer.set_debug_registers(std::move(all));
    if (!absl::IsUnavailable(status) || !can_protect) return status;
    is_partial_ = false;
  }
  own_.clear();
  pages_ = std::move(pages);
  tracer.on_memory_fault = [this, &tracer](Thread& thread) { return step_over(tracer, thread); };
  for (const auto& [page, is_executable] : pages_)
    LOCKSTEP_TRY(protect(tracer, tracer.thread(), page, false));
  return absl::OkStatus();
}

absl::Status WriteWatch::end(Tracer& tracer) {
  for (const auto& [page, is_executable] : pages_)
    LOCKSTEP_TRY(protect(tracer, tracer.thread(), page, true));
  pages_.clear();
  own_.clear();
  tracer.on_memory_fault = nullptr;
  return tracer.set_debug_registers(others_);
}

bool WriteWatch::has_made(const target::Stop& stop) const {
  return stop.kind == target::Stop::Kind::watchpoint &&
         std::ranges::count(others_, stop.address, &target::Watchpoint::address) == 0;
}

absl::Status WriteWatch::protect(Tracer& tracer, Thread& thread, std::uint64_t page,
                                 bool is_writable) {
  return protect_page(
      tracer, thread, scratch_, page,
      PROT_READ | (is_writable ? PROT_WRITE : 0) | (pages_.at(page) ? PROT_EXEC : 0));
}

// One instruction may write to two pages.
absl::StatusOr<std::optional<target::Stop>> WriteWatch::step_over(Tracer& tracer, Thread& thread) {
  const std::uint64_t address = thread.fault_address();
  std::set<std::uint64_t> opened;
  int fault = SIGSEGV;
  for (std::uint64_t page = page_of(address);
       fault == SIGSEGV && pages_.contains(page) && opened.insert(page).second;
       page = page_of(thread.fault_address())) {
    LOCKSTEP_TRY(protect(tracer, thread, page, true));
    LOCKSTEP_ASSIGN(fault, tracer.step(thread));
  }
  for (const std::uint64_t page : opened) LOCKSTEP_TRY(protect(tracer, thread, page, false));
  if (fault != 0) return std::nullopt;
  return target::Stop{target::Stop::Kind::watchpoint, address};
}

}  // namespace lockstep::native
