#include "session/partition_check.hpp"

#include "planner/plan/partitioning.hpp"
#include "session/prepared.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

void check_partitioning(std::string_view sql, std::string_view source, std::span<const std::string> keys,
                        Session& session) {
    const std::span<const HostSource> sources = session.host->sources();
    const auto split = std::ranges::find(sources, to_lower(source), &HostSource::name);
    if (split == sources.end()) fail(sqlstate::kUndefinedTable, "source \"{}\" does not exist", source);
    const std::vector<RowSource::Column> columns = split->source->columns();
    Partitioning partitioning{split->source.get()};
    for (const std::string& key : keys) {
        const std::size_t field = position_of(columns, key, &RowSource::Column::name);
        if (field == columns.size())
            fail(sqlstate::kUndefinedColumn, "source \"{}\" has no column \"{}\"", source, key);
        add_once(partitioning.fields, field);
    }

    const Interrupt interrupt(session.cancels);
    const std::optional<ParsedStatement> parsed = parse_single(sql, session.instance->budget, interrupt);
    if (!parsed) fail(sqlstate::kSyntaxError, "there is no query");
    PlanningMeter meter(session.instance->budget, interrupt);
    const std::shared_ptr<const Snapshot> seen = session.transaction.peek();
    const BoundStatement bound =
        bind_in_session(*parsed, std::make_shared<StatementFiles>(), Catalog(*seen), {}, session, meter);
    const auto* select = std::get_if<statement::Select>(&bound.node);
    if (select == nullptr || bound.changes_sequences)
        fail(sqlstate::kInvalidColumnReference,
             "only a query that changes nothing can run on each partition");
    require_partitionable(select->query, partitioning);
}

}  // namespace sortie::engine
