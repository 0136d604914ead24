#include "replay/trace/changes.h"

#include <algorithm>
#include <charconv>

#include "base/json_writer.h"
#include "canonical/canonical_json.h"
#include "replay/trace/step_line.h"

namespace lockstep {
namespace {

constexpr std::string_view kReplyStart = R"({"ok":true,"tick":)";

// Appends to `text`. A line holds no control character, so a piece of one needs only two escapes.
bool take_text(std::string_view& changes, std::string& text) {
  if (!changes.starts_with(",\"")) return false;
  for (std::size_t at = 2; at + 1 < changes.size(); text += changes[at++]) {
    if (changes[at] == '"') {
      changes.remove_prefix(at + 1);
      return true;
    }
    if (changes[at] == '\\' && changes[++at] != '"' && changes[at] != '\\') break;
  }
  return false;
}

void append_number(std::string& out, std::string_view label, std::uint64_t number) {
  char digits[20];
  out.append(label).append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

bool is_inside_character(std::string_view text, std::size_t at) {
  return at < text.size() && (text[at] & 0xC0) == 0x80;
}

std::size_t common_start(std::string_view a, std::string_view b) {
  auto size = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  while (size > 0 && is_inside_character(b, size)) --size;
  return size;
}

std::size_t common_end(std::string_view a, std::string_view b) {
  auto size = static_cast<std::size_t>(
      std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
  while (size > 0 && is_inside_character(b, b.size() - size)) --size;
  return size;
}

// Most changes are to one value, so after each the two texts are taken up again at their next
// comma.
std::string changes_between(std::string_view old, std::string_view now, Tick ticks) {
  JsonWriter json;
  json.begin_array().value(ticks);
  const std::size_t end = common_end(old, now);
  old.remove_suffix(end);
  now.remove_suffix(end);
  for (std::size_t kept = 0;;) {
    const std::size_t same = common_start(old, now);
    old.remove_prefix(same);
    now.remove_prefix(same);
    if (old.empty() && now.empty()) return json.end_array().take();
    std::size_t dropped = old.find(',');
    std::size_t added = now.find(',');
    if (dropped == std::string_view::npos || added == std::string_view::npos) {
      dropped = old.size();
      added = now.size();
    }
    const std::size_t tail = common_end(old.substr(0, dropped), now.substr(0, added));
    json.value(kept + same).value(dropped - tail).value(now.substr(0, added - tail));
    old.remove_prefix(dropped);
    now.remove_prefix(added);
    kept = tail;
  }
}

}  // namespace

void TraceChanges::note_request(std::string_view line) {
  Tick tick = 0;
  const bool is_step = take_step_numbers(line, sequence_, tick);
  command_ = is_step ? line : "";
}

void TraceChanges::note_reply(std::string_view line) {
  std::string_view body = line;
  if (take_labelled_number(body, kReplyStart, tick_)) {
    reply_ = line;
    body_start_ = line.size() - body.size();
  } else if (!line.starts_with(R"({"ok":false)")) {
    reply_.clear();  // If it was spelled anew, the places of later changes are wrong.
  }
}

const std::string& TraceChanges::repeated_request() {
  request_.clear();
  if (command_.empty()) return request_;
  append_number(request_, kStepStart, sequence_ + 1);
  append_number(request_, kStepTick, tick_);
  return request_ += command_;
}

void TraceChanges::append(std::string_view request, std::string_view reply, std::string& out) {
  std::string changes;
  std::string_view body = reply;
  if (Tick tick = 0;
      !reply_.empty() && take_labelled_number(body, kReplyStart, tick) && tick >= tick_) {
    changes = changes_between(std::string_view(reply_).substr(body_start_), body, tick - tick_);
  }
  const bool is_shorter = !changes.empty() && changes.size() < reply.size();
  if (!is_shorter || request != repeated_request()) out.append(request) += '\n';
  out.append(is_shorter ? changes : reply) += '\n';
  note_request(request);
  note_reply(reply);
}

absl::Status TraceChanges::expand_request(std::string_view& line) {
  if (!line.starts_with('[')) {
    note_request(line);
    return absl::OkStatus();
  }
  line = repeated_request();
  ++sequence_;
  return line.empty() ? bad_input("these changes follow no step") : absl::OkStatus();
}

absl::Status TraceChanges::expand_reply(std::string_view& line) {
  if (!line.starts_with('[')) {
    note_reply(line);
    return absl::OkStatus();
  }
  // Spacing and escapes make no difference here either, but the usual spelling needs no parser.
  if (reply_.empty() || !(apply(line) || apply(canonical_json(line).value_or("")))) {
    return bad_input("these changes do not fit the reply before them");
  }
  line = reply_;
  return absl::OkStatus();
}

bool TraceChanges::apply(std::string_view changes) {
  Tick ticks = 0;
  if (!take_labelled_number(changes, "[", ticks)) return false;
  std::string_view old = std::string_view(reply_).substr(body_start_);
  next_.clear();
  append_number(next_, kReplyStart, tick_ + ticks);
  const std::size_t body_start = next_.size();
  while (changes != "]") {
    std::uint64_t kept = 0;
    std::uint64_t dropped = 0;
    if (!take_labelled_number(changes, ",", kept) || !take_labelled_number(changes, ",", dropped) ||
        kept > old.size() || dropped > old.size() - kept) {
      return false;
    }
    if (!take_text(changes, next_.append(old.data(), kept))) return false;
    old.remove_prefix(kept + dropped);
  }
  reply_.swap(next_.append(old));
  body_start_ = body_start;
  tick_ += ticks;
  return true;
}

}  // namespace lockstep
