// The parts of a ValueTree that a C type decides.

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/memory/c_type.h"
#include "oracle/memory/value_tree.h"

namespace lockstep {
namespace {

using CKind = CType::Kind;

bool wants_text(const JsonNode& node) {
  return node["as"].is(JsonNode::Kind::string) && node["as"].string() == "text";
}

bool is_char_array(const CType& type) {
  return type.kind == CKind::array && type.count && type.element().size == 1 &&
         type.element().kind == CKind::integer;
}

}  // namespace

ValueTree ValueTree::of_c_scalar(const CValue& value, const JsonNode& node,
                                 const MapContext& context, const std::string& path) {
  ValueTree tree;
  tree.place_ = node.place();
  tree.kind_ = Kind::scalar;
  tree.scalar_ = Scalar::of_c(value, node, context, path);
  const bool is_plain = path.empty() && node["as"].exists();
  if (value.type->kind != CKind::pointer || is_plain) return tree;
  tree.kind_ = Kind::pointer;
  tree.stride_ = value.type->element().size;
  return tree;
}

// `path` leads from the profile's expression to this part of it.
ValueTree ValueTree::of_c(const CValue& value, const JsonNode& node, const MapContext& context,
                          const std::string& path) {
  const CType& type = *value.type;
  if (type.is_scalar()) return of_c_scalar(value, node, context, path);
  ValueTree tree;
  tree.place_ = node.place();
  tree.address_ = value.address;
  if (is_char_array(type) && wants_text(node)) {
    tree.kind_ = Kind::text;
    tree.count_ = *type.count;
  } else if (type.kind == CKind::array && type.count) {
    tree.kind_ = Kind::array;
    tree.count_ = *type.count;
    tree.stride_ = type.element().size;
    tree.children_.push_back(
        of_c({&type.element(), Address::in_record(0), true}, node, context, path + "[]"));
  } else if (type.kind == CKind::record) {
    tree.kind_ = Kind::record;
    tree.children_.push_back(of_c_members(type, node, context, path));
  } else {
    node["c"].fail(type.kind == CKind::array
                       ? cat("the array", path.empty() ? "" : " ", path,
                             " has no size of its own; give a \"count\"")
                       : cat("a value of the type '", type.name, "' cannot be shown; cast it"));
  }
  return tree;
}

ValueTree ValueTree::of_c_members(const CType& type, const JsonNode& node,
                                  const MapContext& context, const std::string& path) {
  const std::vector<std::string> omitted = node["omit"].strings();
  const CValue record{&type, Address::in_record(0), true};
  ValueTree group;
  group.record_type_ = &type;
  for (const CType::Member& member : type.members) {
    const std::string inner = cat(path, ".", member.name);
    const bool is_omitted = std::ranges::any_of(
        omitted, [&](const std::string& name) { return inner.ends_with("." + name); });
    // A flexible array has no size, and a base class's member may be hidden by another.
    const bool is_flexible = member.type().kind == CKind::array && !member.type().count;
    if (is_omitted || is_flexible || group.member(member.name) != nullptr) continue;
    group.insert(member.name, of_c(record.member(member), node, context, inner));
  }
  return group;
}

ValueTree ValueTree::read_c_value(const JsonNode& node, const MapContext& context) {
  node.allow_only({"c", "fields", "count", "next", "until", "where", "limit", "omit", "mask",
                   "shift", "add", "as", "scale", "table", "otherwise"});
  const std::optional<CValue> value = read_c(node["c"], context);
  if (!value) return {};
  const CType& type = *value->type;
  const bool is_sequence =
      type.kind == CKind::array || node["count"].exists() || node["next"].exists();
  const bool is_text = wants_text(node) &&
                       (type.kind == CKind::pointer || type.kind == CKind::array) &&
                       type.element().size == 1;
  if (!is_sequence && !is_text && !node["fields"].exists()) {
    forbid(node, {"until", "where", "limit"}, "needs an array, \"count\" or \"next\"");
    return of_c(*value, node, context, "");
  }
  const bool has_elements = type.kind == CKind::pointer || type.kind == CKind::array;
  const CType& element = has_elements ? type.element() : type;
  if (!has_elements && (type.kind != CKind::record || node["count"].exists())) {
    node["c"].fail(cat("expected an array, a pointer or a struct, found '", type.name, "'"));
    return {};
  }
  ValueTree tree;
  tree.place_ = node.place();
  tree.address_ = value->value(context.pointer);
  tree.stride_ = element.size;
  if (node["next"].exists()) {
    tree.read_list(node, context, &element);
  } else if (node["count"].exists()) {
    tree.read_count(node, context);
  } else if (is_text || type.count) {
    tree.kind_ = Kind::array;
    tree.count_ = type.count.value_or(kLongestText);
  } else if (is_sequence) {
    node["c"].fail("the array has no size of its own; give a \"count\"");
  } else {
    tree.kind_ = Kind::record;
  }
  if (is_text) {
    tree.kind_ = Kind::text;
  } else {
    tree.read_c_element(node, context, element);
  }
  return tree;
}

void ValueTree::read_c_element(const JsonNode& node, const MapContext& context, const CType& type) {
  // In an array of pointers, the fields are those of what each points to.
  const bool is_indirect = node["fields"].exists() && type.kind == CKind::pointer;
  const CValue element{&type, Address::in_record(0), true};
  if (!node["fields"].exists()) {
    children_.push_back(of_c(element, node, context, type.is_scalar() ? "" : "[]"));
  } else if (is_indirect) {
    ValueTree& record = children_.emplace_back();
    record.kind_ = Kind::record;
    record.address_ = element.value(context.pointer);
    record.children_.push_back(read_group(node["fields"], inside(context, &type.element())));
  } else {
    children_.push_back(read_group(node["fields"], inside(context, &type)));
  }
  read_filter(node, inside(context, &type));
}

}  // namespace lockstep
