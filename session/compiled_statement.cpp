#include "session/compiled_statement.hpp"

#include "planner/optimizer/optimizer.hpp"
#include "session/commands/written_rows.hpp"
#include "session/host/arguments.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

/// The query of a statement that has one, and who reads its rows.
struct QueryFinder {
    using Found = std::pair<Query*, Destination>;

    Found operator()(statement::Select& select) const { return {&select.query, Destination::kReader}; }
    Found operator()(statement::Insert& insert) const { return {&insert.query, Destination::kWriter}; }
    Found operator()(statement::Delete& erase) const { return {&erase.query, Destination::kWriter}; }
    Found operator()(statement::Update& update) const { return {&update.query, Destination::kWriter}; }
    Found operator()(statement::SchemaChange& create) const {
        return {create.query ? &*create.query : nullptr, Destination::kWriter};
    }
    Found operator()(statement::CopyTo& copy) const { return {&copy.select.query, Destination::kWriter}; }
    Found operator()(statement::Explain& explain) const { return std::visit(*this, explain.target); }
    Found operator()(const auto& /*has_no_query*/) const { return {}; }
};

std::vector<Column> describe_columns(const statement::Select& select) {
    std::vector<Column> columns;
    columns.reserve(select.names.size());
    for (std::size_t i = 0; i < select.names.size(); ++i) {
        columns.push_back(
            public_column(select.names[i], select.query.columns[select.query.root.output[i]].type));
    }
    return columns;
}

/// Those of a statement whose answer is a table of texts.
std::vector<Column> describe_answer(const BoundStatement& bound) {
    std::vector<std::string_view> names;
    if (std::holds_alternative<statement::Explain>(bound.node)) names = {"QUERY PLAN"};
    if (std::holds_alternative<statement::CheckDatabase>(bound.node)) names = {"check"};
    if (const auto* show = std::get_if<statement::Show>(&bound.node)) {
        names = {show->name};
        if (show->name == "all") names = {"name", "setting"};
        if (show->name == "definitions") names = {"statement", "data"};
        if (show->name == "storage") names = {"table", "kind", "name", "rows", "bytes", "encodings"};
    }
    std::vector<Column> columns;
    columns.reserve(names.size());
    for (const std::string_view name : names)
        columns.push_back(public_column(std::string(name), TypeId::kText));
    return columns;
}

/// A statement may name a column that a file's sample lacks, or add up one that is empty there.
BoundStatement bind_with_full_samples(const ParsedStatement& parsed, const BindEnvironment& environment) {
    for (const std::size_t charged = environment.meter.used();; environment.meter.rewind(charged)) {
        try {
            return bind_statement(parsed, environment);
        } catch (const Error& error) {
            if (!is_among(error.sqlstate(), "42703 42725 42804 42846 42883")) throw;
            environment.files->doubt_gaps();
            if (!environment.files->take_doubts()) throw;
        }
    }
}

}  // namespace

BoundStatement bind_in_session(const ParsedStatement& parsed, std::shared_ptr<StatementFiles> files,
                               const Catalog& catalog, std::span<const Type> hints, Session& session,
                               PlanningMeter& meter, bool is_named, ParameterTexts texts) {
    const auto notice = [handlers = session.audible_handlers()](const std::string& text) {
        handlers->notify("NOTICE", text);
    };
    const HostObjects& host = *session.host;
    return bind_with_full_samples(
        parsed, {catalog, session.instance->memory, meter, std::move(files), host.functions(),
                 host.aggregates(), host.sources(), hints, session.instance->file_access, notice,
                 session.temporary_catalog(), session.settings.query.zone, !is_named, texts});
}

CompiledStatement::CompiledStatement(const ParsedStatement& parsed, std::shared_ptr<StatementFiles> files,
                                     const Catalog& catalog, std::vector<Type> types, Session& session,
                                     const Interrupt& interrupt, bool is_named, ParameterTexts texts)
    : memory(session.instance->budget),
      catalog_version(catalog.version()),
      temporary_version(session.temporary_catalog().version()),
      host(session.host),
      settings(session.settings.query),
      hints(std::move(types)) {
    const auto start = Interrupt::Clock::now();
    were_texts.resize(hints.size());
    for (std::size_t i = 0; i < std::min(texts.size(), hints.size()); ++i)
        were_texts[i] = texts[i].has_value();
    PlanningMeter meter(session.instance->budget, interrupt);
    meter.charge(sizeof(CompiledStatement));
    bound = bind_in_session(parsed, std::move(files), catalog, hints, session, meter, is_named, texts);
    const auto* select = std::get_if<statement::Select>(&bound.node);
    columns = select != nullptr ? describe_columns(*select) : describe_answer(bound);
    if (select != nullptr) scales = result_scales(select->query);
    if (const auto [query, destination] = std::visit(QueryFinder(), bound.node); query != nullptr)
        plan =
            optimize(std::move(*query), destination, session.instance->budget.workspace(), settings, meter);
    std::visit(
        [&]<class Node>(const Node& node) {
            if constexpr (std::is_base_of_v<statement::Write, Node>) {
                for (const Type type : returned_types(node, *plan))
                    columns.push_back(public_column(node.returned[columns.size()], type));
            }
        },
        bound.node);
    memory = meter.take_memory();
    planning_milliseconds =
        std::chrono::duration<double, std::milli>(Interrupt::Clock::now() - start).count();
}

bool CompiledStatement::is_current(const Catalog& now, std::span<const Argument> values,
                                   const Session& session) const {
    if (catalog_version != now.version() || host != session.host || settings != session.settings.query)
        return false;
    if (temporary_version != session.temporary_catalog().version()) return false;
    if (plan && plan->workspace != session.instance->budget.workspace()) return false;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!suits(values[i], hints[i])) return false;
        if (hints[i].is(TypeId::kTimestamp) && values[i].held().index() != 0 &&
            is_in_utc(values[i]) == were_texts[i])
            return false;
    }
    return true;
}

}  // namespace sortie::engine
