#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "traverse/space/space.h"

namespace lockstep {

struct GraphNode {
  GameStatus status = GameStatus::running;
  std::uint64_t marks = 0;
  std::vector<std::uint32_t> edges;
};
using TestGraph = std::vector<GraphNode>;

/// A graph entered at node 0. A record is a node's number, zeros up to the key size, and perhaps
/// an unkeyed byte that depends on the way in. Command "N" takes a node's N-th edge.
class GraphSpace final : public Space {
 public:
  GraphSpace(const TestGraph& graph, RecordLayout layout, unsigned workers)
      : graph_(graph),
        layout_(layout),
        workers_(workers),
        entry_{std::string(layout.size(), '\0'), graph[0].status, {}} {}

  static std::uint32_t node_of(const std::uint8_t* record) {
    std::uint32_t node = 0;
    std::memcpy(&node, record, sizeof node);
    return node;
  }

  [[nodiscard]] RecordLayout layout() const override { return layout_; }
  [[nodiscard]] const Entry& entry() const override { return entry_; }
  [[nodiscard]] bool has_marks() const override { return true; }
  [[nodiscard]] std::size_t batch_size() const override { return 3; }

  absl::StatusOr<Successors> expand(unsigned worker, const std::uint8_t* records,
                                    std::size_t /*count*/) override {
    const std::vector<std::uint32_t>& edges = graph_[node_of(records)].edges;
    Worker& own = workers_[worker];
    own.records.assign(edges.size() * layout_.size() + kRecordPadding, 0);
    own.parents.assign(edges.size(), 0);
    own.choices.clear();
    own.statuses.clear();
    for (std::uint32_t choice = 0; choice < edges.size(); ++choice) {
      std::uint8_t* const record = &own.records[choice * layout_.size()];
      std::memcpy(record, &edges[choice], sizeof edges[choice]);
      const std::size_t last = layout_.size() - 1;
      if (layout_.has_payload()) record[last] = records[last] * 7 + records[0] + choice;
      own.choices.push_back(choice);
      own.statuses.push_back(static_cast<std::uint8_t>(graph_[edges[choice]].status));
    }
    return Successors{1,
                      edges.size(),
                      own.records.data(),
                      own.parents.data(),
                      own.choices.data(),
                      own.statuses.data()};
  }

  Inspection inspect(unsigned /*worker*/, const std::uint8_t* record) override {
    const GraphNode& node = graph_[node_of(record)];
    return {node.status, {&node.marks, 1}};
  }
  Action action_of(unsigned /*worker*/, const std::uint8_t* /*record*/,
                   std::uint32_t choice) override {
    return make_action(choice);
  }
  Command command_for(const Action& action) override { return {std::to_string(action.command)}; }

 private:
  struct Worker {
    std::vector<std::uint8_t> records;
    std::vector<std::uint32_t> parents;
    std::vector<std::uint32_t> choices;
    std::vector<std::uint8_t> statuses;
  };

  const TestGraph& graph_;
  RecordLayout layout_;
  std::vector<Worker> workers_;
  Entry entry_;
};

}  // namespace lockstep
