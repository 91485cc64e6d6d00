#include "planner/binder/set_calls.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/projection.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/functions/table_functions.hpp"

namespace sortie::engine {
namespace {

ColumnSet arguments_read(const PendingSetCall& call) {
    ColumnSet read;
    for (const Expression& arg : call.args) read.merge(columns_read(arg));
    return read;
}

bool is_one_empty_row(const Plan& plan) {
    return plan.output.empty() && plan.as<Values>() && plan.as<Values>()->rows->size() == 1;
}

}  // namespace

PendingSetCall bind_set_call(const syntax::Expr& call, std::span<const syntax::Expr> args,
                             OperandBinder& operands, Typing& typing, Query& query) {
    const auto& function = *call.as<syntax::FunctionCall>();
    if (function.clauses)
        fail_at(call.position, sqlstate::kFeatureNotSupported, "this form of {} is not supported",
                function.name);
    Typing::Choice choice = typing.choose(function.name, table_function_signatures(function.name),
                                          operands.bind_each(args), call.position);
    const ColumnId id = query.add_column(function.name, choice.result);
    query.columns[id].collation = collation_among(choice.args, query);
    return {id, function.name, std::move(choice.args)};
}

void expand_rows(Plan& plan, std::vector<PendingSetCall> calls, bool with_ordinality, Query& query,
                 const Interrupt& interrupt) {
    const auto function_of = [&](const PendingSetCall& call, bool counts) {
        return make_table_function(call.name, query.columns[call.id].type, counts);
    };
    if (calls.size() == 1 && is_one_empty_row(plan) && arguments_read(calls[0]).empty()) {
        plan = {SourceScan{function_of(calls[0], with_ordinality), std::move(calls[0].args),
                           first_positions(with_ordinality ? 2 : 1)}};
    } else {
        Projection projection(plan, query, interrupt);
        ProjectSet node{.with_ordinality = with_ordinality};
        for (PendingSetCall& call : calls) {
            node.calls.push_back({function_of(call, false)});
            for (Expression& arg : call.args)
                node.calls.back().args.push_back(projection.column_for(std::move(arg)));
        }
        projection.apply();
        put_above(plan, std::move(node));
    }
    for (const PendingSetCall& call : calls) plan.output.push_back(call.id);
    if (with_ordinality) plan.output.push_back(query.add_column("ordinality", TypeId::kBigint));
}

void add_set_calls(Plan& plan, QueryBlock& block, const ColumnSet* wanted, Query& query,
                   const Interrupt& interrupt) {
    std::vector<PendingSetCall>& pending = block.set_calls;
    ColumnSet chosen;
    ColumnSet read;
    // A call comes after those in its arguments.
    for (auto call = pending.rbegin(); call != pending.rend(); ++call) {
        if (wanted != nullptr && !wanted->contains(call->id) && !read.contains(call->id)) continue;
        chosen.insert(call->id);
        read.merge(arguments_read(*call));
    }
    while (!chosen.empty()) {
        std::vector<PendingSetCall> ready;
        std::erase_if(pending, [&](const PendingSetCall& call) {
            const bool is_ready = chosen.contains(call.id) && !overlaps(arguments_read(call), chosen);
            if (is_ready) ready.push_back(call);
            return is_ready;
        });
        for (const PendingSetCall& call : ready) chosen.erase(call.id);
        expand_rows(plan, std::move(ready), false, query, interrupt);
    }
}

}  // namespace sortie::engine
