#include "planner/binder/set_calls.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/projection.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/ascii.hpp"
#include "types/functions/table_functions.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kUnnestedFunctions[] = {"generate_subscripts",
                                                   "regexp_matches",
                                                   "regexp_split_to_table",
                                                   "string_to_table",
                                                   "json_array_elements",
                                                   "json_array_elements_text",
                                                   "json_each",
                                                   "json_each_text",
                                                   "json_object_keys",
                                                   "jsonb_array_elements",
                                                   "jsonb_array_elements_text",
                                                   "jsonb_each",
                                                   "jsonb_each_text",
                                                   "jsonb_object_keys"};

std::vector<PendingSetCall> bind_unnested(const std::string& name, Operands args, std::size_t position,
                                          Typing& typing, Query& query) {
    std::vector<PendingSetCall> calls;
    const auto add = [&](const std::string& function, const std::string& column) {
        Expression array = typing.call_function(function, args, position);
        const Type type = name == "regexp_matches" ? array.type : element_of(array.type);
        calls.push_back({query.add_column(column, type), "unnest", list_of(std::move(array))});
    };
    const bool has_keys = name.find("_each") != std::string::npos;
    if (has_keys) add(to_upper(name.substr(0, name.find('_'))) + "_OBJECT_KEYS", "key");
    add(name.ends_with("table") ? name.substr(0, name.rfind('_')) + "_array" : to_upper(name),
        has_keys || name.find("_elements") != std::string::npos ? "value" : name);
    return calls;
}

}  // namespace

bool returns_set(std::string_view function) {
    return contains(kUnnestedFunctions, function) || !table_function_signatures(function).empty();
}

std::vector<std::string_view> unnested_function_names() {
    return {std::begin(kUnnestedFunctions), std::end(kUnnestedFunctions)};
}

std::vector<PendingSetCall> bind_set_calls(const syntax::Expr& call, std::span<const syntax::Expr> args,
                                           OperandBinder& operands, Typing& typing, Query& query) {
    const auto& function = *call.as<syntax::FunctionCall>();
    if (function.clauses)
        fail_at(call.position, sqlstate::kFeatureNotSupported, "this form of {} is not supported",
                function.name);
    if (contains(kUnnestedFunctions, function.name))
        return bind_unnested(function.name, operands.bind_each(args), call.position, typing, query);
    Typing::Choice choice = typing.choose(function.name, table_function_signatures(function.name),
                                          operands.bind_each(args), call.position);
    const ColumnId id = query.add_column(function.name, choice.result);
    query.columns[id].collation = collation_among(choice.args, query);
    return list_of(PendingSetCall{id, function.name, std::move(choice.args)});
}

void expand_rows(Plan& plan, std::vector<PendingSetCall> calls, bool with_ordinality, Query& query,
                 const Interrupt& interrupt) {
    const auto function_of = [&](const PendingSetCall& call, bool counts) {
        return make_table_function(call.name, query.columns[call.id].type, counts, query.zone);
    };
    if (calls.size() == 1 && is_one_empty_row(plan) && columns_read(calls[0].args).empty()) {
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
        read.merge(columns_read(call->args));
    }
    while (!chosen.empty()) {
        std::vector<PendingSetCall> ready;
        std::erase_if(pending, [&](const PendingSetCall& call) {
            const bool is_ready = chosen.contains(call.id) && !overlaps(columns_read(call.args), chosen);
            if (is_ready) ready.push_back(call);
            return is_ready;
        });
        for (const PendingSetCall& call : ready) chosen.erase(call.id);
        expand_rows(plan, std::move(ready), false, query, interrupt);
    }
}

}  // namespace sortie::engine
