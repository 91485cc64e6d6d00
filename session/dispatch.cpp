#include "session/dispatch.hpp"

#include <fmt/ranges.h>

#include "planner/optimizer/optimizer.hpp"
#include "session/commands/copy_from.hpp"
#include "session/commands/copy_to.hpp"
#include "session/commands/creation.hpp"
#include "session/commands/definitions.hpp"
#include "session/commands/drop.hpp"
#include "session/commands/explanation.hpp"
#include "session/commands/modification.hpp"
#include "session/commands/schema_change.hpp"
#include "session/commands/statistics.hpp"
#include "session/commands/storage_listing.hpp"
#include "session/commands/vacuum.hpp"
#include "session/named_statements.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/table/backup.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// The answer of a SHOW, an EXPLAIN or a CHECK DATABASE, as a VALUES list.
struct TextResult {
    /// `cells` are given row by row.
    TextResult(std::vector<Column> named, std::vector<std::string> cells, Budget& budget)
        : columns(std::move(named)) {
        auto rows = std::make_shared<std::vector<std::vector<Expression>>>(cells.size() / columns.size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            (*rows)[i / columns.size()].push_back({TypeId::kText, Constant{std::move(cells[i])}});
        }
        Query query;
        query.root.node = Values{std::move(rows)};
        for (const Column& column : columns)
            query.root.output.push_back(query.add_column(column.name, TypeId::kText));
        PlanningMeter meter(budget, {});
        plan = optimize(std::move(query), Destination::kReader, budget.workspace(), {}, meter);
    }

    PhysicalQuery plan;
    std::vector<Column> columns;
};

struct Dispatcher {
    const std::shared_ptr<const CompiledStatement>& compiled;

    Session& session;
    Cursor& cursor;
    StatementScope& scope = cursor.scope();
    Instance& instance = *session.instance;

    WriteTransaction& writer(bool is_temporary = false) const {
        return is_temporary ? session.transaction.start_writing_temporary(scope.interrupt)
                            : *session.transaction.writer();
    }

    Stores stores() const {
        return {[this](bool is_temporary) -> auto& {
                    return session.transaction.writer_of(is_temporary, scope.interrupt);
                },
                [this](bool is_temporary) {
                    return is_temporary ? session.temporary_catalog() : Catalog(*session.transaction.peek());
                }};
    }

    void answer(std::string_view tag, std::vector<std::string> cells) const {
        const auto result =
            std::make_shared<const TextResult>(compiled->columns, std::move(cells), instance.budget);
        scope.instruments = Instruments::kNone;
        cursor.set_outcome(tag);
        scope.snapshot = instance.store.snapshot();
        scope.temporary.reset();
        cursor.open({{result, &result->plan}, &result->columns});
    }

    Cursor::Source source() const {
        return {{compiled, &*compiled->plan}, &compiled->columns, compiled->scales};
    }

    void end_write(std::string_view tag, std::uint64_t count, std::unique_ptr<HeldRows> returned) const {
        cursor.set_outcome(tag, returned ? 0 : count);
        if (returned) cursor.open(source(), std::move(returned));
    }
    void modify(std::string_view tag, const auto& statement) const {
        Modification modification(*compiled->plan, writer(statement.table->is_temporary), scope);
        const std::uint64_t count = modification.apply(statement);
        end_write(tag, count, modification.take_returned());
    }

    void operator()(const statement::Select&) const {
        cursor.set_outcome("SELECT", 0);
        if (!compiled->bound.changes_sequences) return cursor.open(source());
        auto rows = std::make_unique<HeldRows>(compiled->plan->result_types(), scope);
        Execution(*compiled->plan, scope.resources()).for_each([&](Batch& batch) { rows->add(batch); });
        rows->finish();
        cursor.open(source(), std::move(rows));
    }
    void operator()(const statement::Insert& insert) const {
        OneRowInserts* kept = session.transaction.kept_inserts();
        if (kept == nullptr || !OneRowInserts::can_run(*compiled->plan))
            return modify(insert.is_copy ? "COPY" : "INSERT 0", insert);
        auto [count, returned] = kept->run(compiled, writer(insert.table->is_temporary), scope);
        end_write("INSERT 0", count, std::move(returned));
    }
    void operator()(const statement::Update& update) const { modify("UPDATE", update); }
    void operator()(const statement::Delete& erase) const { modify("DELETE", erase); }
    void operator()(const statement::Truncate& statement) const {
        for (const auto& table : statement.tables)
            truncate(*table, statement.restarts_identity, writer(table->is_temporary), scope);
        cursor.set_outcome("TRUNCATE TABLE");
    }

    void operator()(const statement::SchemaChange& change) const {
        const std::optional<std::uint64_t> rows =
            change_schema(change, compiled->plan ? &*compiled->plan : nullptr, stores(), scope);
        cursor.set_outcome(rows ? "SELECT" : change.tag, rows);
    }
    void operator()(const statement::CreateView& create) const {
        create_view(create, stores());
        cursor.set_outcome("CREATE VIEW");
    }
    void operator()(const statement::CreateCollation& create) const {
        create_collation(create, writer(), scope);
        cursor.set_outcome("CREATE COLLATION");
    }
    void operator()(const statement::Drop& drop) const {
        drop_objects(drop, stores(), *scope.handlers);
        cursor.set_outcome("DROP " + to_upper(name_of(drop.kind)));
    }

    void operator()(const statement::CopyFrom& copy) const {
        cursor.set_outcome("COPY", copy_rows_in(copy, writer(copy.table->is_temporary), scope));
    }
    void operator()(const statement::CopyTo& copy) const {
        if (copy.path) instance.require_other_file(*copy.path);
        cursor.set_outcome("COPY", copy_rows_out(copy, *compiled->plan, scope));
    }

    void operator()(const statement::Analyze& analyze) const {
        for (const auto& table : analyze.tables)
            update_statistics(*table, writer(table->is_temporary), scope);
        if (analyze.tables.empty()) {
            const Catalog catalog(writer().current());
            catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
                update_statistics(*catalog.find_table(name), writer(), scope);
            });
        }
        cursor.set_outcome("ANALYZE");
    }
    void operator()(const statement::Vacuum& statement) const {
        if (statement.into) {
            back_up(*statement.into);
        } else if (session.transaction.in_block()) {
            fail(sqlstate::kActiveSqlTransaction, "VACUUM cannot run inside a transaction block");
        } else {
            session.transaction.commit(scope.interrupt);  // it makes transactions of its own
            vacuum(instance.store, session.settings.busy_timeout, statement.analyze, scope);
        }
        cursor.set_outcome("VACUUM");
    }
    void back_up(const std::string& path) const {
        if (std::error_code unreadable; std::filesystem::exists(path, unreadable))
            fail(sqlstate::kDuplicateFile, "cannot write the copy: \"{}\" already exists", path);
        write_backup(*scope.snapshot, instance.files, path, instance.budget, scope.interrupt);
    }
    void operator()(const statement::CheckDatabase&) const {
        const std::vector<std::string> faults = session.check_integrity(scope.interrupt);
        if (!faults.empty())
            throw Error(sqlstate::kDataCorrupted, fmt::format("{}", fmt::join(faults, "\n")));
        answer("CHECK DATABASE", {"ok"});
    }

    void operator()(const statement::Set& set) const {
        session.set(set.name, set.value, set.is_local);
        cursor.set_outcome(set.is_reset ? "RESET" : "SET");
    }
    void operator()(const statement::Show& show) const {
        if (show.name == "storage") return show_storage(show.table);
        if (show.name == "definitions")
            return answer("SHOW", describe_definitions(Catalog(*session.transaction.snapshot())));
        if (show.name != "all") return answer("SHOW", {session.show(show.name)});
        std::vector<std::string> cells;
        for (const std::string_view name : Settings::names()) {
            cells.insert(cells.end(), {std::string(name), session.show(name)});
        }
        answer("SHOW", std::move(cells));
    }

    void show_storage(const std::optional<std::string>& only) const {
        const bool is_temporary = only && session.temporary_catalog().has_name(*only);
        const std::shared_ptr<const Snapshot> seen =
            is_temporary ? session.transaction.temporary_snapshot() : session.transaction.snapshot();
        answer("SHOW", describe_storage(*seen, only, scope));
    }

    void operator()(const statement::Transaction& statement) const {
        using enum statement::Transaction::Action;
        TransactionState& transaction = session.transaction;
        if (statement.action == kBegin) {
            transaction.require_not_failed();
            if (transaction.in_block()) {
                scope.handlers->notify("WARNING", "there is already a transaction in progress");
            } else {
                transaction.begin(statement.read_only);
                if (statement.is_immediate) take_lock_or_end();
            }
            return cursor.set_outcome("BEGIN");
        }
        if (!statement.savepoint.empty()) return use_savepoint(statement);
        if (!transaction.in_block()) scope.handlers->notify("WARNING", "there is no transaction in progress");
        const bool commits = statement.action == kCommit && !transaction.has_failed();
        cursor.set_outcome(commits ? "COMMIT" : "ROLLBACK");
        if (commits) return transaction.commit(scope.interrupt);
        transaction.roll_back();
    }

    /// A BEGIN IMMEDIATE that fails begins nothing, so that it can just be tried again.
    void take_lock_or_end() const {
        try {
            session.transaction.start_writing(scope.interrupt);
        } catch (...) {
            session.transaction.roll_back();
            throw;
        }
    }

    void use_savepoint(const statement::Transaction& statement) const {
        using enum statement::Transaction::Action;
        if (statement.action == kSavepoint) session.transaction.add_savepoint(statement.savepoint);
        if (statement.action == kRelease) session.transaction.release_savepoint(statement.savepoint);
        if (statement.action == kRollbackTo) session.transaction.roll_back_to_savepoint(statement.savepoint);
        cursor.set_outcome(statement.action == kSavepoint ? "SAVEPOINT"
                           : statement.action == kRelease ? "RELEASE"
                                                          : "ROLLBACK");
    }

    void operator()(const statement::Prepare& prepare) const {
        add_named_statement(prepare, session, scope.interrupt);
        cursor.set_outcome("PREPARE");
    }
    void operator()(const statement::Execute& execute) const {
        run_named_statement(execute, session, cursor);
    }
    void operator()(const statement::Deallocate& deallocate) const {
        remove_named_statement(deallocate, session);
        cursor.set_outcome(deallocate.name ? "DEALLOCATE" : "DEALLOCATE ALL");
    }

    void operator()(const statement::Discard& discard) const {
        const bool is_all = discard.what == "all";
        if (is_all && session.transaction.in_block())
            fail(sqlstate::kActiveSqlTransaction, "DISCARD ALL cannot run inside a transaction block");
        if ((is_all || discard.what == "temp") && session.transaction.peek_temporary() != nullptr)
            drop_everything(writer(true));
        if (is_all || discard.what == "sequences") session.functions.forget_values();
        if (is_all) {
            session.named_statements.clear();
            session.set("all", {});
        }
        cursor.set_outcome("DISCARD " + to_upper(discard.what));
    }

    void operator()(const statement::Explain& explain) const {
        answer(
            "EXPLAIN",
            explain_statement(
                explain, *compiled->plan, compiled->planning_milliseconds,
                [&](const Table& table) -> WriteTransaction& { return writer(table.is_temporary); }, scope));
    }
};

}  // namespace

void dispatch(const std::shared_ptr<const CompiledStatement>& compiled, Session& session, Cursor& cursor) {
    cursor.scope().environment.goes_row_by_row = compiled->bound.goes_row_by_row;
    std::visit(Dispatcher{compiled, session, cursor}, compiled->bound.node);
}

}  // namespace sortie::engine
