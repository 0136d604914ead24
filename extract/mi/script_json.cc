#include "base/json_writer.h"
#include "base/text.h"
#include "extract/mi/script.h"

namespace lockstep::mi {
namespace {

void write_method(JsonWriter& json, const Method& method) {
  json.begin_object().field("offset", method.offset).field("end", method.end);
  json.key("instructions").begin_array();
  for (const Instruction& instruction : method.instructions) {
    json.begin_object().field("offset", instruction.offset).field("opcode", instruction.opcode);
    json.field("name", instruction.mnemonic()).field("operands", instruction.operands());
    json.end_object();
  }
  json.end_array().field("undecoded", to_hex(method.undecoded)).end_object();
}

}  // namespace

void write_json(JsonWriter& json, const Script& script) {
  json.begin_object().key("sections").begin_array();
  for (const Section& section : script.sections) {
    json.begin_object().field("offset", section.file_offset).field("field_0a", section.field_0a);
    json.field("variables_offset", section.variables_offset).field("variables", section.variables);
    json.field("elements", section.elements).key("methods").begin_array();
    for (const Method& method : section.methods) write_method(json, method);
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

}  // namespace lockstep::mi
