#pragma once

// PostgreSQL's typing rules, over expressions that are already bound. A quoted literal or a
// parameter has no type until it meets something that does.

#include <span>
#include <string_view>
#include <vector>

#include "planner/binder/binder.hpp"
#include "planner/binder/mentions.hpp"
#include "planner/parser/syntax.hpp"
#include "types/functions/casts.hpp"
#include "types/functions/resolution.hpp"

namespace sortie::engine {

/// An expression whose type may still be kUnknown, and where it was written.
struct Operand {
    Expression value;
    std::size_t position = 0;

    Type type() const { return value.type; }
};
using Operands = std::vector<Operand>;

class Typing {
public:
    Typing(const BindEnvironment& environment, std::vector<Type>& parameter_types, const Query& query)
        : environment_(environment), parameter_types_(parameter_types), query_(query) {}

    Expression literal(const syntax::Literal& literal, std::size_t position) const;
    Expression parameter(std::size_t index) const { return {parameter_types_[index], Parameter{index}}; }
    /// Whether settle() took a parameter for text. A later use may have given it another type, so
    /// the statement must be bound once more.
    bool has_guessed() const { return has_guessed_; }

    Expression cast(Operand operand, Type to, Coercion coercion = Coercion::kImplicit);
    /// Where any type will do.
    Expression settle(Operand operand);
    /// For the argument of a clause or construct, such as "WHERE" or "LIMIT".
    Expression argument_of(std::string_view construct, Operand operand, Type type = TypeId::kBoolean);
    Expression for_column(Operand operand, std::string_view column, Type type);

    /// The type in which a CASE, UNION or the like holds values of all of these.
    static Type common(std::span<const Operand> operands, std::string_view construct);
    std::vector<Expression> unify(Operands operands, std::string_view construct);

    /// The type in which two values are compared. Throws 42883 if there is none.
    static Type comparison_type(Type left, Type right, std::string_view op, std::size_t position);
    Expression compare(Meaning meaning, Operand left, Operand right, std::size_t position);
    Expression call_operator(std::string_view op, Operands operands, std::size_t position);
    Expression call_function(std::string_view name, Operands operands, std::size_t position);

    bool is_host_function(std::string_view name) const;
    std::vector<const HostAggregate*> host_aggregates(std::string_view name) const;
    /// Throws 0A000 for a function of PostgreSQL's that neither we nor the host have.
    void refuse_missing_function(std::string_view name, std::size_t position) const;

    struct Choice {
        std::size_t index;
        std::vector<Expression> args;
        Type result;
    };
    /// Picks an overload and casts the operands for it. Throws 42883 or 42725.
    Choice choose(std::string_view name, std::span<const Signature> signatures, Operands operands,
                  std::size_t position, bool is_operator = false);

    /// Where to note what a text that is to be stored names. Null otherwise, and inside the views that it
    /// reads.
    Mentions* mentions = nullptr;
    /// Its literals are in UTC.
    bool is_in_stored_text = false;
    /// The text of a lasting object never means a temporary one.
    bool sees_temporary = true;
    /// Set by each cast and call that depends on the time zone.
    bool has_read_zone = false;

private:
    struct Candidates {
        std::vector<const Function*> functions;
        std::vector<Signature> signatures;
        /// These come first.
        std::size_t hosts = 0;
    };

    Candidates candidates_for(std::string_view name, Releases releases) const;
    bool read_named_moment(Operand& operand, Type type);
    void give_type(Operand& operand, Type type);
    Expression call(std::string_view name, Operands operands, std::size_t position, bool is_operator);
    std::string suggest_function(std::string_view name) const;

    const BindEnvironment& environment_;
    std::vector<Type>& parameter_types_;
    const Query& query_;
    bool has_guessed_ = false;
};

/// The meaning of = <> < <= > >=, and kOpaque for any other operator.
Meaning comparison_meaning(std::string_view op);

}  // namespace sortie::engine
