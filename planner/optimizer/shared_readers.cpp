#include "planner/optimizer/shared_readers.hpp"

#include "planner/optimizer/disjunctions.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/renaming.hpp"
#include "planner/plan/rewriting.hpp"

namespace sortie::engine {

void SharedReaders::note_readers_in(const Plan& plan) {
    for_each_subquery(plan, [&](const Plan& subquery) { note_readers_in(subquery); });
    if (plan.as<SharedScan>()) return note(plan, {});
    if (plan.as<Filter>() && plan.inputs[0].as<SharedScan>())
        return note(plan.inputs[0], conjuncts_of(plan.as<Filter>()->condition));
    for (const Plan& input : plan.inputs) note_readers_in(input);
}

void SharedReaders::note(const Plan& reader, std::span<const Expression> conjuncts) {
    constexpr std::size_t kMostFilters = 16;
    const SharedScan& scan = *reader.as<SharedScan>();
    Wants& wants = wants_[scan.index];
    wants.columns.insert(scan.columns.begin(), scan.columns.end());
    Conjuncts own;
    for (const Expression& conjunct : conjuncts) {
        if (can_fail(conjunct) || is_volatile(conjunct) ||
            !std::ranges::includes(set_of(reader.output), columns_read(conjunct)))
            continue;
        rename_columns(own.emplace_back(conjunct), renaming_of(reader.output, scan.columns));
    }
    wants.has_reader_of_all_rows |= own.empty() || wants.filters.size() == kMostFilters;
    if (!wants.has_reader_of_all_rows) wants.filters.push_back(all_of(std::move(own)));
}

void SharedReaders::drop_unread_columns(std::size_t index, Plan& shared, const Query& query) {
    ColumnSet& read = wants_[index].columns;
    if (read.empty() && !shared.output.empty()) read.insert(shared.output[0]);  // a stored row takes room
    if (!is_volatile(shared)) project_to(shared, {read.begin(), read.end()}, query);
}

bool SharedReaders::drop_unread_rows(std::size_t index, Plan& shared) {
    Wants& wants = wants_[index];
    if (wants.has_reader_of_all_rows || wants.filters.empty() || is_volatile(shared)) return false;
    Conjuncts wanted;
    factor_conjuncts(any_of(std::move(wants.filters)), wanted);
    // What it implies of each column alone can go further down: to a grouping column, say.
    const ColumnSet all = set_of(shared.output);
    Conjuncts implied;
    for (const ColumnId id : wanted.empty() ? ColumnSet() : columns_read(wanted.back())) {
        if (columns_read(wanted.back()).size() > 1)
            std::ranges::move(implied_filters(wanted, {id}, all), std::back_inserter(implied));
    }
    std::ranges::move(wanted, std::back_inserter(implied));
    filter_by(shared, std::move(implied));
    return true;
}

}  // namespace sortie::engine
