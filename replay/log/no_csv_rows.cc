// Stands in for csv_rows.cc in a build without libcsv.
#include "replay/log/csv_rows.h"

namespace lockstep::logs {

struct CsvRows::Impl {
  std::string name;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the source.
CsvRows::CsvRows(std::string name, LineReader::Source /*source*/, char /*delimiter*/)
    : impl_(new Impl{std::move(name)}) {}
CsvRows::CsvRows(CsvRows&&) noexcept = default;
CsvRows::~CsvRows() = default;

absl::StatusOr<bool> CsvRows::next(CsvRow& /*row*/) {
  return bad_input(impl_->name +
                   ": this Lockstep was built without CSV logs; configure it with -Dcsv=enabled");
}

}  // namespace lockstep::logs
