#include "report/certification/inventory_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace lockstep {
namespace {

struct VaultTotals {
  explicit VaultTotals(const Inventory& inventory) {
    for (const InventoryEntry& entry : inventory) {
      files += entry.kind == InventoryEntry::Kind::file;
      bytes += entry.size;
    }
  }
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
};

}  // namespace

std::string vault_text(const std::string& vault, const VaultReport& report) {
  std::string text;
  for (const auto& [change, path, detail] : report.differences) {
    text += printable(cat(change, ": ", path, detail.empty() ? "" : ": ", detail)) + "\n";
  }
  if (!text.empty()) {
    return cat(text, printable(vault), ": ", counted(report.differences.size(), "difference"),
               " from the inventory\n");
  }
  const VaultTotals totals(report.inventory);
  return cat(printable(vault), ": ", counted(totals.files, "file"), ", ",
             counted(totals.bytes, "byte"), ", as in inventory ", report.inventory_hash.hex(),
             "\n");
}

std::string vault_json(const std::string& vault, const VaultReport& report) {
  const VaultTotals totals(report.inventory);
  JsonWriter json;
  json.begin_object().field("vault", vault).field("inventory_sha256", report.inventory_hash.hex());
  json.field("files", totals.files).field("bytes", totals.bytes);
  for (const std::string_view change : {"changed", "missing", "added"}) {
    json.key(change).begin_array();
    for (const InventoryDifference& difference : report.differences) {
      if (difference.change == change) json.value(difference.path);
    }
    json.end_array();
  }
  return json.end_object().take() + "\n";
}

}  // namespace lockstep
