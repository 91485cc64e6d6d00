#include "session/session_functions.hpp"

#include "planner/binder/sequence_design.hpp"
#include "planner/parser/parser.hpp"
#include "session/session.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"

namespace sortie::engine {

const SessionFunctions::Found& SessionFunctions::find(std::string_view written) {
    const std::shared_ptr<const Snapshot> seen = session_.transaction.peek();
    const Catalog lasting(*seen);
    const Catalog temporary = session_.temporary_catalog();
    const std::pair versions(lasting.version(), temporary.version());
    if (found_ && found_->versions == versions && found_->written == written) return *found_;
    const syntax::Name name = parse_object_name(written);
    const bool is_temporary = means_temporary(name, temporary);
    return found_.emplace(Found{std::string(written), versions,
                                find_sequence(name.text, is_temporary ? temporary : lasting), is_temporary});
}

std::int64_t SessionFunctions::next_value(std::string_view name) {
    WriteTransaction& writer =
        session_.transaction.writer_of(find(name).is_temporary, Interrupt(session_.cancels));
    const auto& [written, versions, sequence, is_temporary] = find(name);  // as it is under the lock
    const SequencePosition position = Catalog(writer.current()).position_of(sequence);
    Int128 next = Int128{position.value} + (position.is_used ? sequence.increment : 0);
    if (next < sequence.least || next > sequence.greatest) {
        const bool ascends = sequence.increment > 0;
        if (!sequence.cycles) {
            fail(sqlstate::kSequenceGeneratorLimitExceeded,
                 "nextval: reached {} value of sequence \"{}\" ({})", ascends ? "maximum" : "minimum",
                 sequence.name, ascends ? sequence.greatest : sequence.least);
        }
        next = ascends ? sequence.least : sequence.greatest;
    }
    last_ = static_cast<std::int64_t>(next);
    move_sequence(writer, sequence, {*last_, true});
    return current_[{is_temporary, sequence.name}] = *last_;
}

void SessionFunctions::set_value(std::string_view name, std::int64_t value, bool is_used) {
    WriteTransaction& writer =
        session_.transaction.writer_of(find(name).is_temporary, Interrupt(session_.cancels));
    const auto& [written, versions, sequence, is_temporary] = find(name);
    if (value < sequence.least || value > sequence.greatest) {
        fail(sqlstate::kNumericValueOutOfRange,
             "setval: value {} is out of bounds for sequence \"{}\" ({}..{})", value, sequence.name,
             sequence.least, sequence.greatest);
    }
    move_sequence(writer, sequence, {value, is_used});
    if (is_used) current_[{is_temporary, sequence.name}] = value;
}

std::int64_t SessionFunctions::current_value(std::optional<std::string_view> name) {
    if (!name && !last_)
        fail(sqlstate::kObjectNotInPrerequisiteState, "lastval is not yet defined in this session");
    if (!name) return *last_;
    const Found& found = find(*name);
    const auto known = current_.find({found.is_temporary, found.sequence.name});
    if (known == current_.end())
        fail(sqlstate::kObjectNotInPrerequisiteState,
             "currval of sequence \"{}\" is not yet defined in this session", found.sequence.name);
    return known->second;
}

std::pair<std::int64_t, bool> SessionFunctions::state_of(std::string_view name) {
    const Found& found = find(name);
    const std::shared_ptr<const Snapshot> seen = session_.transaction.peek();
    const SequencePosition position =
        (found.is_temporary ? session_.temporary_catalog() : Catalog(*seen)).position_of(found.sequence);
    return {position.value, position.is_used};
}

std::optional<std::string> SessionFunctions::sequence_of(std::string_view written, std::string_view column) {
    const syntax::Name name = parse_object_name(written);
    const bool is_temporary = means_temporary(name, session_.temporary_catalog());
    const std::shared_ptr<const Snapshot> seen = session_.transaction.peek();
    const std::shared_ptr<const Table> table =
        (is_temporary ? session_.temporary_catalog() : Catalog(*seen)).find_table(name.text);
    if (!table) fail(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", name.text);
    const std::optional<std::size_t> position = table->find_column(column);
    if (!position)
        fail(sqlstate::kUndefinedColumn, "column \"{}\" of relation \"{}\" does not exist", column,
             name.text);
    const std::string& sequence = table->columns[*position].sequence;
    return sequence.empty()
               ? std::nullopt
               : std::optional((is_temporary ? "pg_temp." : "public.") + quote_identifier(sequence));
}

std::string SessionFunctions::setting(std::string_view name) { return session_.show(to_lower(name)); }

void SessionFunctions::change_setting(std::string_view name, std::optional<std::string> value,
                                      bool is_local) {
    // Workers are running, and have been promised their shares.
    if (is_among(to_lower(name), "memory_limit block_cache_limit temp_directory all"))
        fail(sqlstate::kFeatureNotSupported, "changing {} inside a query is not supported", name);
    session_.set(to_lower(name), value, is_local);
}

}  // namespace sortie::engine
