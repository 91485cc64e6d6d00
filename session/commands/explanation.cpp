#include "session/commands/explanation.hpp"

#include "session/commands/modification.hpp"
#include "session/explain/plan_description.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

struct ExplainedTarget {
    /// Null for a SELECT.
    const Table* table = nullptr;
    std::string verb = {};
    std::function<void(Modification&)> apply = {};
};

struct ToExplainedTarget {
    ExplainedTarget operator()(const statement::Select&) const { return {}; }
    ExplainedTarget operator()(const statement::Insert& insert) const {
        return {insert.table.get(), "Insert", [&](Modification& rows) { rows.apply(insert); }};
    }
    ExplainedTarget operator()(const statement::Update& update) const {
        return {update.table.get(), "Update", [&](Modification& rows) { rows.apply(update); }};
    }
    ExplainedTarget operator()(const statement::Delete& erase) const {
        return {erase.table.get(), "Delete", [&](Modification& rows) { rows.apply(erase); }};
    }
};

ExplainNode under_modification(ExplainNode rows, const ExplainedTarget& target) {
    ExplainNode node{target.verb + " on " + target.table->name,
                     {{"Node Type", "ModifyTable", kInHeading},
                      {"Operation", target.verb, kInHeading},
                      {"Relation Name", target.table->name, kInHeading}}};
    // It has the figures of the rows that it writes.
    for (const ExplainNode::Property& property : rows.properties) {
        if (property.name.starts_with("Plan ") || property.name.starts_with("Actual "))
            node.properties.push_back(property);
    }
    node.children.push_back(std::move(rows));
    return node;
}

std::vector<std::string> lines_of_plan(std::string_view text) {
    std::vector<std::string> lines;
    for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
        lines.emplace_back(text.substr(start, text.find('\n', start) - start));
    }
    return lines;
}

}  // namespace

std::vector<std::string> explain_statement(const statement::Explain& statement, const PhysicalQuery& query,
                                           double planning_milliseconds,
                                           const std::function<WriteTransaction&(const Table&)>& writer_of,
                                           StatementScope& scope) {
    const ExplainedTarget target = std::visit(ToExplainedTarget(), statement.target);
    const ExplainDetail detail{statement.costs, statement.timing};
    const auto start = Interrupt::Clock::now();
    if (statement.analyze)
        scope.instruments = statement.timeline ? Instruments::kNodesAndTimeline : Instruments::kNodes;

    ExplainNode root;
    const auto describe_run = [&](Execution& execution) {
        const ExplainedRun run{execution.end(), scope.spill.method_in_use()};
        return describe_query(query, &run, detail);
    };
    if (!statement.analyze) {
        root = describe_query(query, nullptr, detail);
    } else if (target.table != nullptr) {
        Modification modification(query, writer_of(*target.table), scope);
        target.apply(modification);
        root = describe_run(modification.execution());
    } else {
        Execution execution(query, scope.resources());
        while (execution.next() != nullptr) continue;
        root = describe_run(execution);
    }
    if (target.table != nullptr) root = under_modification(std::move(root), target);

    std::vector<ExplainNode::Property> summary;
    if (statement.analyze && statement.summary) {
        const std::chrono::duration<double, std::milli> elapsed = Interrupt::Clock::now() - start;
        summary = {{"Planning Time", planning_milliseconds}, {"Execution Time", elapsed.count()}};
    }
    return statement.json ? std::vector{to_json(root, summary)} : lines_of_plan(to_text(root, summary));
}

}  // namespace sortie::engine
