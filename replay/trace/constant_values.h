#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Finds the values that stay the same through a run, which is how a wrong address often shows.
class ConstantValues {
 public:
  /// A state in canonical JSON.
  void add(std::string_view values);
  /// JSON Pointers. "/objects/*/z" means that all objects always had one and the same z.
  [[nodiscard]] std::vector<std::string> pointers() const;

 private:
  struct Node {
    Node(std::string key, std::string_view json);
    void add(std::string_view json);
    void list(const std::string& pointer, std::vector<std::string>& found) const;
    [[nodiscard]] bool is_spent() const { return text.empty() && parts.empty(); }

    std::string name;
    std::string text;         // Empty once it has changed.
    std::vector<Node> parts;  // An object's members, or one for all the records of a list.
    bool is_list = false;
  };

  std::optional<Node> root_;
};

}  // namespace lockstep
