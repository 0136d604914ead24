#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Finds the members of a plain struct, and their names, at compile time. Not for direct use.
namespace lockstep::detail {

inline constexpr std::size_t kMaxMembers = 64;

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, class... Members>
consteval std::size_t count_members() {
  if constexpr (sizeof...(Members) <= kMaxMembers && requires { T{Members{}..., AnyMember{}}; }) {
    return count_members<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <class T>
inline constexpr std::size_t kMemberCount = count_members<T>();

// C++20 cannot bind a pack, so there is one case for each count: eights, then a remainder.
#define LOCKSTEP_EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define LOCKSTEP_BIND(count, ...)    \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = object;    \
    return std::tie(__VA_ARGS__);    \
  }
#define LOCKSTEP_BIND_AFTER(count, ...)                            \
  LOCKSTEP_BIND(count + 1, __VA_ARGS__ z0)                         \
  LOCKSTEP_BIND(count + 2, __VA_ARGS__ z0, z1)                     \
  LOCKSTEP_BIND(count + 3, __VA_ARGS__ z0, z1, z2)                 \
  LOCKSTEP_BIND(count + 4, __VA_ARGS__ z0, z1, z2, z3)             \
  LOCKSTEP_BIND(count + 5, __VA_ARGS__ z0, z1, z2, z3, z4)         \
  LOCKSTEP_BIND(count + 6, __VA_ARGS__ z0, z1, z2, z3, z4, z5)     \
  LOCKSTEP_BIND(count + 7, __VA_ARGS__ z0, z1, z2, z3, z4, z5, z6) \
  LOCKSTEP_BIND(count + 8, __VA_ARGS__ LOCKSTEP_EIGHT(z))
#define LOCKSTEP_SIXTEEN(p) LOCKSTEP_EIGHT(p##a), LOCKSTEP_EIGHT(p##b)

/// A tuple of references to the members, in the order of their declaration.
template <class T>
[[gnu::always_inline]] constexpr auto members_of([[maybe_unused]] T& object) {
  constexpr std::size_t kCount = kMemberCount<std::remove_const_t<T>>;
  static_assert(kCount <= kMaxMembers,
                "a state struct has at most 64 members and no C array: nest structs, and use "
                "std::array");
  if constexpr (kCount == 0) return std::tuple<>();
  LOCKSTEP_BIND_AFTER(0, )
  LOCKSTEP_BIND_AFTER(8, LOCKSTEP_EIGHT(a), )
  LOCKSTEP_BIND_AFTER(16, LOCKSTEP_SIXTEEN(a), )
  LOCKSTEP_BIND_AFTER(24, LOCKSTEP_SIXTEEN(a), LOCKSTEP_EIGHT(b), )
  LOCKSTEP_BIND_AFTER(32, LOCKSTEP_SIXTEEN(a), LOCKSTEP_SIXTEEN(b), )
  LOCKSTEP_BIND_AFTER(40, LOCKSTEP_SIXTEEN(a), LOCKSTEP_SIXTEEN(b), LOCKSTEP_EIGHT(c), )
  LOCKSTEP_BIND_AFTER(48, LOCKSTEP_SIXTEEN(a), LOCKSTEP_SIXTEEN(b), LOCKSTEP_SIXTEEN(c), )
  LOCKSTEP_BIND_AFTER(56, LOCKSTEP_SIXTEEN(a), LOCKSTEP_SIXTEEN(b), LOCKSTEP_SIXTEEN(c),
                      LOCKSTEP_EIGHT(d), )
}

#undef LOCKSTEP_SIXTEEN
#undef LOCKSTEP_BIND_AFTER
#undef LOCKSTEP_BIND
#undef LOCKSTEP_EIGHT

template <class T, std::size_t Index>
using MemberType =
    std::remove_cvref_t<std::tuple_element_t<Index, decltype(members_of(std::declval<T&>()))>>;

template <class T>
struct Holder {
  T held;
};

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif
// Never defined: only the addresses of its members are used, as template arguments.
template <class T>
extern const Holder<T> kSpecimen;

template <auto Address>
consteval std::string_view spelling_of() {
  return __PRETTY_FUNCTION__;
}

// The compiler spells the address out, and the member's name is the last word of that.
consteval std::string_view last_word(std::string_view spelling) {
  spelling = spelling.substr(0, spelling.find(';'));
  const std::size_t end = spelling.find_last_not_of(")}]") + 1;
  const std::size_t begin = spelling.find_last_of(":.>", end) + 1;
  return spelling.substr(begin, end - begin);
}

template <class T, std::size_t Index>
consteval std::string_view member_name() {
  using Address = Holder<const MemberType<T, Index>*>;
  return last_word(spelling_of<Address{&std::get<Index>(members_of(kSpecimen<T>.held))}>());
}
#ifdef __clang__
#pragma clang diagnostic pop
#endif

template <class T, std::size_t... Index>
consteval auto member_names(std::index_sequence<Index...>) {
  return std::array<std::string_view, sizeof...(Index)>{member_name<T, Index>()...};
}

template <class T>
inline constexpr auto kMemberNames = member_names<T>(std::make_index_sequence<kMemberCount<T>>());

/// The members' indices, sorted by name.
template <class T>
inline constexpr auto kMemberOrder = [] {
  std::array<std::size_t, kMemberCount<T>> order{};
  for (std::size_t index = 0; index < order.size(); ++index) order[index] = index;
  std::sort(order.begin(), order.end(),
            [](std::size_t a, std::size_t b) { return kMemberNames<T>[a] < kMemberNames<T>[b]; });
  return order;
}();

}  // namespace lockstep::detail
