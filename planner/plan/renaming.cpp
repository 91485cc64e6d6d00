#include "planner/plan/renaming.hpp"

namespace sortie::engine {
namespace {

struct NodeRenamer {
    const Renaming& renaming;

    void operator()(ColumnId& id) const {
        if (const auto found = renaming.find(id); found != renaming.end()) id = found->second;
    }
    void operator()(std::optional<ColumnId>& id) const {
        if (id) (*this)(*id);
    }
    template <class Item>
    void operator()(std::vector<Item>& items) const {
        for (Item& item : items) (*this)(item);
    }
    void each(auto&... parts) const { ((*this)(parts), ...); }

    void operator()(SortKey& key) const { each(key.column); }
    void operator()(AggregateCall& call) const { each(call.args, call.filter, call.order); }
    void operator()(WindowCall& own) const {
        each(own.call, own.frame.start.moved_key, own.frame.end.moved_key);
    }

    void operator()(Aggregate& aggregate) const { each(aggregate.groups, aggregate.calls); }
    void operator()(Window& window) const { each(window.partition, window.order, window.calls); }
    void operator()(Sort& sort) const { each(sort.keys); }
    void operator()(Limit& limit) const { each(limit.ties); }
    void operator()(Unique& unique) const { each(unique.keys); }
    void operator()(SetCall& call) const { each(call.args); }
    void operator()(ProjectSet& set) const { each(set.calls); }
    void operator()(Join& join) const { each(join.nearest); }
    void operator()(WorkTableScan& scan) const { each(scan.models); }
    /// The other nodes name columns only in expressions.
    void operator()(auto& /*node*/) const {}
};

}  // namespace

Renaming renaming_of(std::span<const ColumnId> from, std::span<const ColumnId> to) {
    Renaming renaming;
    for (std::size_t i = 0; i < from.size(); ++i) renaming.emplace(from[i], to[i]);
    return renaming;
}

void rename_columns(Expression& expression, const Renaming& renaming) {
    for (Expression& arg : expression.args) rename_columns(arg, renaming);
    if (auto* column = std::get_if<ColumnRef>(&expression.node)) NodeRenamer{renaming}(column->id);
    auto* subquery = std::get_if<Subquery>(&expression.node);
    if (subquery == nullptr) return;
    auto plan = std::make_shared<Plan>(*subquery->plan);
    rename_columns(*plan, renaming);
    subquery->plan = std::move(plan);
    subquery->fingerprint = 0;
}

void rename_columns(Plan& plan, const Renaming& renaming) {
    for (Plan& input : plan.inputs) rename_columns(input, renaming);
    for_each_expression(plan, [&](Expression& expression) { rename_columns(expression, renaming); });
    std::visit(NodeRenamer{renaming}, plan.node);
    NodeRenamer{renaming}(plan.output);
}

Renaming renew_columns(Plan& plan, Query& query) {
    Renaming renaming;
    any_node(plan, [&](const Plan& node) {
        for (const ColumnId id : node.output) {
            if (!renaming.contains(id)) renaming[id] = query.add_column_like(id);
        }
        return false;
    });
    rename_columns(plan, renaming);
    return renaming;
}

}  // namespace sortie::engine
