#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "oracle/protocol.h"
#include "oracle/request.h"

// Protocol messages as lines, without the line ending. The same message always gives the same
// bytes, and those that go into traces must never change.
namespace lockstep {

/// An accepted reply's line starts with these three, each followed by its value.
inline constexpr std::string_view kReplyTick = R"({"ok":true,"tick":)";
inline constexpr std::string_view kReplyHash = R"(,"state_hash":")";
inline constexpr std::string_view kReplyValues = R"(,"values":)";

/// Which of a reply's optional keys to write.
struct ReplyKeys {
  [[nodiscard]] static ReplyKeys of(const Reply& reply);

  bool hash = true;
  bool values = true;
  bool events = true;
  bool status = true;
  bool scene = true;
  bool legal = true;
  bool reached = true;
  bool broken = true;
};

[[nodiscard]] std::string_view name_of(Request::Op op);

/// A request that has nothing but its op, and for restore and drop a state.
[[nodiscard]] std::string encode_request(Request::Op op, std::string_view state = {});
/// `extra` is empty, or more members with a comma before each.
[[nodiscard]] std::string encode_reset(const Start& start, std::string_view extra = {});
void append_step(std::uint64_t sequence, Tick tick, const Command& command, std::string& out);

void append_reply(const Reply& reply, const ReplyKeys& keys, std::string& out);
/// Whether the reply is accepted, and append_reply would give exactly this line.
[[nodiscard]] bool is_spelled_as(const Reply& reply, const ReplyKeys& keys, std::string_view line);
/// What follows the values in an accepted reply's line. It seldom changes from step to step.
void spell_reply_tail(const Reply& reply, const ReplyKeys& keys, std::string& tail);

[[nodiscard]] std::string encode_hello(const Hello& hello);
[[nodiscard]] std::string encode_legal(std::span<const Command> commands);
[[nodiscard]] std::string encode_description(const ScenarioInfo& info);

}  // namespace lockstep
