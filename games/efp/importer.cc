#include "games/efp/importer.h"

#include "base/cat.h"
#include "base/json_writer.h"

namespace lockstep::efp {
namespace {

constexpr std::uint64_t kHeaderSize = 16;
constexpr std::uint64_t kProgramSize = 0x4000;
constexpr std::uint64_t kProgramAddress = 0x8000;
// The table that the game copies to RAM at the start of each lap.
constexpr std::uint64_t kConstantsOffset = 0x3F7;
// A script is indexed by one byte.
constexpr std::uint64_t kMaxScriptSize = 255;

// The low half of a script's instruction.
enum Instruction : std::uint8_t { kEnd = 0, kDrawRight = 1, kDrawDown = 2 };

// The high half of kEnd, which says how the next level begins.
constexpr int kKeepStart = 0x10;
constexpr int kKeepWalls = 0x20;
constexpr int kNextLap = 0x40;

void read_start(CheckedReader& rom, Level& level) {
  level.ball.x = static_cast<std::int16_t>(rom.u8() * kUnitsPerPixel);
  level.ball.y = static_cast<std::int16_t>(rom.u8() * kUnitsPerPixel);
  level.ball.vx = rom.s16();
  level.ball.vy = rom.s16();
  level.gravity = rom.s8();
  level.paddle_x = rom.u8();
  level.paddle_y = rom.u8();
}

// Four half bytes: column, row, length less one, kind of wall.
void draw_line(CheckedReader& rom, bool down, WallGrid& walls) {
  const std::uint64_t offset = rom.offset();
  const int place = rom.u8();
  const int shape = rom.u8();
  const int column = place >> 4;
  const int row = place & 15;
  const int length = (shape >> 4) + 1;
  const auto wall = static_cast<Wall>(shape & 15);
  if (wall != Wall::none && wall != Wall::white && wall != Wall::red) {
    rom.fail(offset + 1, cat("expected wall kind 0, 1 or 3, found ", shape & 15));
  } else if ((down ? row : column) + length > kGridSide) {
    rom.fail(offset, cat("a wall of ", length, " cells from column ", column, ", row ", row,
                         " leaves the grid"));
  }
  for (int at = 0; at < length && rom.ok(); ++at) {
    walls[row * kGridSide + column + at * (down ? kGridSide : 1)] = wall;
  }
}

// Changes the previous level into the next, and returns the flags for the one after.
int run_script(CheckedReader& rom, int flags, Level& level) {
  const std::uint64_t start = rom.offset();
  if ((flags & kKeepWalls) == 0) level.walls.fill(Wall::none);
  if ((flags & kKeepStart) == 0) read_start(rom, level);
  while (rom.ok()) {
    const std::uint64_t offset = rom.offset();
    const int instruction = rom.u8();
    const int operation = instruction & 15;
    if (offset - start >= kMaxScriptSize) rom.fail(start, "a level's script has no end");
    if (operation == kEnd) return instruction;
    if (operation > kDrawDown) {
      rom.fail(offset, cat("expected instruction 0, 1 or 2, found ", operation));
    }
    draw_line(rom, operation == kDrawDown, level.walls);
  }
  return 0;
}

void read_levels(CheckedReader& rom, int flags, World& world) {
  Level level{};
  for (int number = 1; number <= kLevels && rom.ok(); ++number) {
    flags = run_script(rom, flags, level);
    world.levels[number - 1] = level;
    if (((flags & kNextLap) != 0) != (number == kLevels)) {
      rom.fail(rom.offset() - 1, cat("expected the lap to end after level ", kLevels, ", found ",
                                     number == kLevels ? "more levels" : cat(number, " levels")));
    }
  }
}

// The game compares only a position's high byte.
std::uint16_t read_exit(CheckedReader& rom) {
  const auto exit = static_cast<std::uint16_t>(rom.u8() << 8);
  rom.skip(1);
  return exit;
}

void write_level(const Level& level, JsonWriter& json) {
  json.begin_object().key("ball").begin_object();
  json.field("x", level.ball.x).field("y", level.ball.y);
  json.field("vx", level.ball.vx).field("vy", level.ball.vy).end_object();
  json.field("gravity", level.gravity).key("paddle").begin_object();
  json.field("x", level.paddle_x).field("y", level.paddle_y).end_object();
  json.key("walls").begin_array();
  for (int row = 0; row < kGridSide; ++row) json.value(row_text(level.walls, row));
  json.end_array().end_object();
}

}  // namespace

absl::StatusOr<Imported<World>> import_rom(std::string_view bytes, const std::string& name) {
  CheckedReader rom(bytes, name, ByteOrder::little);
  rom.expect("NES\x1A", "the iNES signature");
  rom.require(kHeaderSize, kProgramSize, "the program bank");

  Imported<World> imported{{.parser = "efp", .parser_version = 1, .schema_version = 1}, {}};
  World& world = imported.data;
  rom.at(kConstantsOffset);
  for (std::int16_t& thrust : world.thrust) thrust = rom.s16();
  world.exit_x = read_exit(rom);
  world.exit_y = read_exit(rom);
  const std::uint64_t pointer_offset = rom.offset();
  const std::uint64_t scripts = rom.u16();
  const int flags = rom.u8();
  if (flags != 0) rom.fail(pointer_offset + 2, "the first level must start from nothing");
  world.paddle_width = rom.u8();
  world.paddle_height = rom.u8();
  if (scripts < kProgramAddress || scripts >= kProgramAddress + kProgramSize) {
    rom.fail(pointer_offset,
             cat("the scripts' address ", hex_number(scripts), " is outside the program bank"));
  }
  read_levels(rom.at(scripts - kProgramAddress + kHeaderSize), flags, world);
  LOCKSTEP_TRY(imported.result.add_source(rom));
  return imported;
}

std::string normal_form(const Imported<World>& imported) {
  const World& world = imported.data;
  JsonWriter json;
  imported.result.write_fields(json.begin_object());
  json.key("data").begin_object().field("thrust", world.thrust);
  json.field("exit_x", world.exit_x).field("exit_y", world.exit_y);
  json.field("paddle_width", world.paddle_width).field("paddle_height", world.paddle_height);
  json.key("levels").begin_array();
  for (const Level& level : world.levels) write_level(level, json);
  return json.end_array().end_object().end_object().take();
}

std::string row_text(const WallGrid& walls, int row) {
  std::string text;
  for (int column = 0; column < kGridSide; ++column) {
    const Wall wall = walls[row * kGridSide + column];
    text += wall == Wall::none ? '.' : wall == Wall::red ? 'R' : '#';
  }
  return text;
}

}  // namespace lockstep::efp
