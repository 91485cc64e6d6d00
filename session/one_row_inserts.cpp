#include "session/one_row_inserts.hpp"

#include "session/commands/insertion.hpp"
#include "session/commands/statistics.hpp"
#include "session/compiled_statement.hpp"
#include "storage/table/sealing.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostKeptInserts = 8;
constexpr std::size_t kMostKeptInsertBytes = 64 * kKiB;  // more means that a large value has passed through

/// The node that makes the row, and above it any that fills in the defaults.
std::pair<const PhysicalPlan*, const PhysicalPlan*> parts_of_insert(const PhysicalQuery& query) {
    const PhysicalPlan& top = query.root.inputs[0];
    return top.as<Project>() ? std::pair(top.inputs.data(), &top) : std::pair(&top, nullptr);
}

}  // namespace

struct OneRowInserts::Ready {
    /// One row of expressions.
    struct RowMaker {
        RowMaker(std::span<const Expression> expressions, std::span<const ColumnId> input,
                 std::span<const ColumnId> output, Environment& environment)
            : evaluator(expressions, input, environment),
              row(environment.types_of(output), environment.context) {}

        Batch& make(Batch& input) {
            evaluator.forget_parameters();
            evaluator.project(input, row);
            return row;
        }

        Evaluator evaluator;
        Batch row;
    };
    Ready(const std::shared_ptr<const CompiledStatement>& compiled, StatementScope& scope)
        : statement(compiled),
          memory(&scope.memory),
          parameters(scope.parameters.size()),
          environment{compiled->plan->columns, parameters, scope.environment, memory, interrupt},
          nothing({}, memory),
          insertion(std::get<statement::Insert>(compiled->bound.node), *compiled->plan, environment) {
        nothing.set_size(1);
        const auto [given, completed] = parts_of_insert(*compiled->plan);
        values.emplace(given->as<Values>()->rows->front(), std::span<const ColumnId>(), given->output,
                       environment);
        if (completed != nullptr)
            defaults.emplace(completed->as<Project>()->expressions, given->output, completed->output,
                             environment);
    }

    Batch& make_row() { return defaults ? defaults->make(values->make(nothing)) : values->make(nothing); }

    /// The rest points into it, and is only destroyed once it has gone.
    std::weak_ptr<const CompiledStatement> statement;
    Context memory;
    /// These two are the running statement's.
    Interrupt interrupt;
    std::vector<Value> parameters;
    Environment environment;
    Batch nothing;
    std::optional<RowMaker> values;
    std::optional<RowMaker> defaults;
    Insertion insertion;
};

OneRowInserts::OneRowInserts() = default;
OneRowInserts::OneRowInserts(OneRowInserts&&) noexcept = default;
OneRowInserts& OneRowInserts::operator=(OneRowInserts&&) noexcept = default;
OneRowInserts::~OneRowInserts() = default;

bool OneRowInserts::can_run(const PhysicalQuery& query) {
    const auto* values = parts_of_insert(query).first->as<Values>();
    return values != nullptr && values->rows->size() == 1 && query.subplans.empty() &&
           query.root.output == query.root.inputs[0].output;
}

OneRowInserts::Outcome OneRowInserts::run(const std::shared_ptr<const CompiledStatement>& compiled,
                                          WriteTransaction& transaction, StatementScope& scope) {
    kept_.reserve(kMostKeptInserts);
    std::unique_ptr<Ready> ready;
    std::erase_if(kept_, [&](std::unique_ptr<Ready>& own) {
        if (own->statement.lock() == compiled) ready.swap(own);
        return !own || own->statement.expired();
    });
    if (!ready) ready = std::make_unique<Ready>(compiled, scope);
    ready->interrupt = scope.interrupt;
    std::ranges::swap_ranges(ready->parameters, scope.parameters);

    const auto& insert = std::get<statement::Insert>(compiled->bound.node);
    Outcome outcome{0, insert.returned.empty()
                           ? nullptr
                           : std::make_unique<HeldRows>(returned_types(insert, *compiled->plan), scope)};
    Batch& row = ready->make_row();
    {
        TableWriter writer(transaction, *insert.table, scope.sealing(), insert.updates());
        ready->insertion.start(writer, outcome.returned.get());
        outcome.count = ready->insertion.add(row);
        writer.finish();
    }
    if (outcome.returned) outcome.returned->finish();
    refresh_statistics(insert.table->name, transaction, scope);

    std::ranges::swap_ranges(ready->parameters, scope.parameters);
    if (kept_.size() == kMostKeptInserts) kept_.erase(kept_.begin());
    if (ready->memory.bytes() <= kMostKeptInsertBytes) kept_.push_back(std::move(ready));
    return outcome;
}

}  // namespace sortie::engine
