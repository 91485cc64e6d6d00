#pragma once

// A bound expression: names are resolved, every node has its type, and every cast is explicit.

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "types/function.hpp"
#include "types/value.hpp"

namespace sortie::engine {

/// Names a column throughout one query, so that moving an expression never renumbers it.
using ColumnId = std::uint32_t;

struct Plan;

struct Constant {
    Value value;
};

/// A column of the node's input or, inside a subquery, of an enclosing query.
struct ColumnRef {
    ColumnId id;
};

/// $1 has index 0.
struct Parameter {
    std::size_t index;
};

struct Call {
    const Function* function;
};

/// Over two or more arguments. A row is evaluated only until its answer is known.
struct And {};
struct Or {
    /// The optimizer's: what it implies of each table is already tested there.
    bool has_implied_filters = false;
};
struct Coalesce {};

/// The arguments are condition, result, condition, result, ..., and always an ELSE result.
struct Case {};

/// Whether the one argument is among constants of its form.
struct InList {
    /// Ascending, distinct and not NULL.
    std::shared_ptr<const std::vector<Value>> values;
    bool has_null = false;
};

/// Evaluates the first argument once, for the second to read as column `id`. NULLIF, BETWEEN and
/// simple CASE use it where copying their operand would repeat real work.
struct Let {
    ColumnId id;
};

struct Subquery {
    enum class Kind : std::uint8_t {
        kScalar,  // the plan's one column
        kExists,
        /// The three-valued OR of the one argument over the plan's rows. The argument reads the
        /// plan's columns beside the outer ones: `x IN (SELECT y ...)` has `x = y`. ALL is NOT ANY NOT.
        kAny,
        kRows,  // only as a Lateral node's
    };
    Kind kind;
    /// Shared between copies of the expression; replaced, never changed.
    std::shared_ptr<const Plan> plan;
    /// For the binder: see syntax::Subquery. 0 if it has none.
    std::size_t fingerprint = 0;
    /// The optimizer's: the plan has been rewritten, and will run as a plan of its own.
    bool is_simplified = false;
};

struct Expression {
    Type type;
    std::variant<Constant, ColumnRef, Parameter, Call, And, Or, Coalesce, Case, InList, Let, Subquery> node;
    std::vector<Expression> args;

    template <class Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

}  // namespace sortie::engine
