#pragma once

// Calls that make JSON. They alone can take a whole row, which becomes an object here.

#include "planner/binder/operand_binder.hpp"
#include "planner/binder/query_block.hpp"

namespace sortie::engine {

struct JsonCallScope {
    OperandBinder& operands;
    Typing& typing;
    QueryBlock& block;
    Query& query;
};

/// Whether it is a scalar function that turns any value into JSON.
bool makes_json(const syntax::Expr& call);
Expression bind_json_call(const syntax::Expr& call, const JsonCallScope& scope);

/// json_agg and its kin are an array_agg, with one function before it and one after.
bool is_json_aggregate(std::string_view function);
Operand bind_gathered_json(const syntax::Expr& call, const JsonCallScope& scope);
/// Gives the result of any other call as it is.
Expression finish_json_aggregate(const syntax::Expr& call, Expression gathered, const JsonCallScope& scope);

/// The columns that json_to_record() makes of an object.
std::vector<Expression> record_fields(const Expression& object, const syntax::Alias& names,
                                      std::span<const Type> types, Typing& typing);

}  // namespace sortie::engine
