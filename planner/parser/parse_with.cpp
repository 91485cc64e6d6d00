// WITH, and which of its queries are in sight where.

#include "planner/parser/grammar.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine::syntax {

std::vector<CommonTable> Grammar::with_clause() {
    constexpr std::size_t kMostInScope = 1000;  // each table name is looked for among them
    std::vector<CommonTable> tables;
    if (!accept("with")) return tables;
    const Level level(*this);
    const bool is_recursive =
        sees("recursive") && !sees("recursive as") && !sees("recursive (") && accept("recursive");
    const bool is_outermost = is_recursive && !tables_named_;
    if (is_outermost) tables_named_.emplace();
    const std::size_t named_before = tables_named_ ? tables_named_->size() : 0;
    do {
        if (common_tables_.size() == kMostInScope)
            fail_at(position(), sqlstate::kStatementTooComplex, "more than {} WITH queries", kMostInScope);
        CommonTable& table = tables.emplace_back(CommonTable{position(), {name().text, optional_names()}});
        if (is_recursive && contains(std::span(*tables_named_).subspan(named_before), table.alias.name))
            fail_unsupported(table.position, "naming a query of WITH RECURSIVE before its definition");
        expect("as");
        if (accept("materialized")) table.materialized = true;
        if (accept("not materialized")) table.materialized = false;
        expect("(");
        if (sees_any("insert update delete merge")) unsupported("changing data inside WITH");
        if (is_recursive) common_tables_.emplace_back(table.alias.name, 0);
        table.query = query();
        expect(")");
        refuse("search, cycle");
        if (is_recursive) table.own_uses = std::exchange(common_tables_.back().second, 0);
        if (!is_recursive) common_tables_.emplace_back(table.alias.name, 0);
    } while (accept(","));
    if (is_outermost) tables_named_.reset();
    return tables;
}

void Grammar::close_with_clause(std::vector<CommonTable>& tables) {
    for (auto table = tables.rbegin(); table != tables.rend(); ++table, common_tables_.pop_back()) {
        table->uses = common_tables_.back().second;
    }
}

void Grammar::note_table_name(const std::string& table) {
    const auto common = std::find_if(common_tables_.rbegin(), common_tables_.rend(),
                                     [&](const auto& entry) { return entry.first == table; });
    if (common != common_tables_.rend()) {
        ++common->second;
    } else if (tables_named_) {
        tables_named_->push_back(table);
    }
}

}  // namespace sortie::engine::syntax
