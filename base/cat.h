#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_cat.h"

namespace lockstep {
namespace detail {

template <class T>
decltype(auto) cat_piece(const T& piece) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return absl::string_view(piece.data(), piece.size());
  } else {
    return (piece);
  }
}

}  // namespace detail

/// absl::StrCat that also takes std::string_view, which Debian's Abseil keeps apart from its own.
template <class... Pieces>
[[nodiscard]] std::string cat(const Pieces&... pieces) {
  return absl::StrCat(detail::cat_piece(pieces)...);
}

}  // namespace lockstep
