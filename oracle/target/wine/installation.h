#pragma once

#include <cstddef>
#include <string>

#include "oracle/target/symbols/module.h"

namespace lockstep::wine {

/// The Wine that runs programs of one width.
struct Installation {
  /// Looks in $LOCKSTEP_WINE, which is the folder of Wine's loader, and then in the usual places.
  static absl::StatusOr<Installation> find(std::size_t word_size);

  target::Module loader;  ///< The Linux program that becomes the Windows one.
  std::string server;
  std::string library_folder;  ///< Of its DLLs.
};

}  // namespace lockstep::wine
