#include "storage/table/space_usage.hpp"

#include "storage/catalog/catalog.hpp"
#include "storage/columns/group_list.hpp"
#include "storage/columns/group_reader.hpp"

namespace sortie::engine {
namespace {

std::string names_of(Encodings encodings) {
    constexpr std::pair<Encoding, std::string_view> kNames[] = {
        {Encoding::kDecimal, "decimal"}, {Encoding::kDictionary, "dictionary"},
        {Encoding::kRuns, "runs"},       {Encoding::kConstant, "constant"},
        {Encoding::kPacked, "packed"},   {Encoding::kSymbols, "symbols"},
        {Encoding::kPlain, "plain"}};
    std::string names;
    for (const auto& [encoding, name] : kNames) {
        if ((encodings & bit_of(encoding)) != 0) names.append(names.empty() ? "" : ", ").append(name);
    }
    return names;
}

std::uint64_t bytes_of(const Snapshot& snapshot, std::initializer_list<SegmentId> segments) {
    std::uint64_t bytes = 0;
    for (const SegmentId id : segments)
        for_each_page(*snapshot.pool, snapshot.segments[id], [&](PageRef) { bytes += kPageBytes; });
    return bytes;
}

}  // namespace

std::vector<SpaceUsed> space_used_by(const Table& table, const Snapshot& snapshot, Context& context,
                                     const Interrupt& interrupt) {
    std::vector<SpaceUsed> parts;
    parts.reserve(table.columns.size() + table.indexes.size() + 2);
    for (const TableColumn& column : table.columns)
        parts.push_back({column.is_visible()                   ? "column"
                         : column.role == ColumnRole::kDropped ? "dropped"
                                                               : "computed",
                         column.name});
    SpaceUsed unsealed{"rows", "", snapshot.segments[table.heap].rows,
                       bytes_of(snapshot, {table.heap, table.overflow}), "heap"};
    SpaceUsed other{"other", ""};

    if (const std::optional<SealedSegments> sealed = table.sealed) {
        unsealed.rows += snapshot.segments[sealed->revisions].rows;
        unsealed.bytes += bytes_of(snapshot, {sealed->revisions, sealed->forwardings});
        other.bytes = bytes_of(snapshot, {sealed->groups, sealed->columns});
        GroupList groups(snapshot.reader(sealed->groups));
        GroupReader reader(snapshot, table, context);
        std::vector<Encodings> encodings(parts.size());
        for (std::size_t position = 0; position < groups.size(); ++position) {
            interrupt.check();
            reader.open(groups[position]);
            for (std::size_t column = 0; column < encodings.size(); ++column) {
                const ColumnSummary summary = reader.summary(column);
                parts[column].rows += reader.group().rows - reader.group().deleted - reader.group().revised;
                parts[column].bytes += summary.bytes;
                other.bytes -= summary.bytes;
                encodings[column] |= summary.encodings;
            }
        }
        for (std::size_t column = 0; column < encodings.size(); ++column)
            parts[column].encodings = names_of(encodings[column]);
    }

    parts.push_back(std::move(unsealed));
    if (other.bytes > 0) parts.push_back(std::move(other));
    for (const Index& index : table.indexes)
        parts.push_back({"index", index.name, count_rows(snapshot, table).rows,
                         bytes_of(snapshot, {index.segment}), "B-tree"});
    return parts;
}

}  // namespace sortie::engine
