#pragma once

#include "planner/binder/operand_binder.hpp"
#include "planner/binder/query_block.hpp"
#include "planner/plan/traversal.hpp"
#include "types/interrupt.hpp"

// Calls of set-returning functions. Those that stand side by side run in step, and the shorter are padded
// with NULLs.

namespace sortie::engine {

bool returns_set(std::string_view function);
/// Those that are unnest() of a function that gives an array.
std::vector<std::string_view> unnested_function_names();

/// One for each column.
std::vector<PendingSetCall> bind_set_calls(const syntax::Expr& call, std::span<const syntax::Expr> args,
                                           OperandBinder& operands, Typing& typing, Query& query);

/// Gives each of the plan's rows once for each value of the calls.
void expand_rows(Plan& plan, std::vector<PendingSetCall> calls, bool with_ordinality, Query& query,
                 const Interrupt& interrupt);

/// Does so for those of the block's calls that compute any of `wanted`, or with null for all, and forgets
/// them.
void add_set_calls(Plan& plan, QueryBlock& block, const ColumnSet* wanted, Query& query,
                   const Interrupt& interrupt);

}  // namespace sortie::engine
