#include "session/compiled_statement.hpp"

#include "planner/optimizer/optimizer.hpp"
#include "session/host/arguments.hpp"
#include "storage/catalog/catalog.hpp"

namespace sortie::engine {
namespace {

struct StatementOptimizer {
    const QuerySettings& settings;
    PlanningMeter& meter;

    void operator()(statement::Select& select) const { optimize(select.query, settings, meter); }
    void operator()(statement::Insert& insert) const { optimize(insert.query, settings, meter); }
    void operator()(statement::Delete& erase) const { optimize(erase.query, settings, meter); }
    void operator()(statement::Update& update) const { optimize(update.query, settings, meter); }
    void operator()(statement::CreateTable& create) const {
        if (create.query) optimize(*create.query, settings, meter);
    }
    void operator()(statement::CopyTo& copy) const { (*this)(copy.select); }
    void operator()(statement::Explain& explain) const { std::visit(*this, explain.target); }
    void operator()(const auto& /*has_no_query*/) const {}
};

}  // namespace

CompiledStatement::CompiledStatement(const ParsedStatement& parsed, OpenPipes& pipes, const Catalog& catalog,
                                     std::vector<Type> types, Session& session, const Interrupt& interrupt)
    : memory(session.instance->budget),
      catalog_version(catalog.version()),
      host(session.host),
      settings(session.settings.query),
      hints(std::move(types)) {
    const auto start = Interrupt::Clock::now();
    const auto notice = [handlers = session.handlers](const std::string& text) {
        handlers->notify("NOTICE", text);
    };
    PlanningMeter meter(session.instance->budget, interrupt);
    meter.charge(sizeof(CompiledStatement));
    bound = bind_statement(parsed, {catalog, session.instance->memory, meter, pipes, host->functions(),
                                    host->sources(), hints, session.instance->file_access, notice});
    std::visit(StatementOptimizer{settings, meter}, bound.node);
    if (const auto* select = std::get_if<statement::Select>(&bound.node)) columns = describe_columns(*select);
    memory = meter.take_memory();
    planning_milliseconds =
        std::chrono::duration<double, std::milli>(Interrupt::Clock::now() - start).count();
}

bool CompiledStatement::is_current(const Catalog& now, std::span<const Argument> values,
                                   const Session& session) const {
    if (catalog_version != now.version() || host != session.host || settings != session.settings.query)
        return false;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!suits(values[i], hints[i])) return false;
    }
    return true;
}

std::vector<Column> describe_columns(const statement::Select& select) {
    std::vector<Column> columns;
    columns.reserve(select.names.size());
    for (std::size_t i = 0; i < select.names.size(); ++i) {
        columns.push_back(
            public_column(select.names[i], select.query.columns[select.query.root.output[i]].type));
    }
    return columns;
}

}  // namespace sortie::engine
