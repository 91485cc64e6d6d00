#pragma once

#include "planner/plan/plan.hpp"

// Collations, which end here in the binder.
//
// A text has the collation that its column or a COLLATE gives it, and passes that on to what is computed from
// it. Where texts are compared or sorted, they are replaced by keys whose bytes have the collation's order.
// So the sorter, the hash tables and the indexes go on comparing bytes, and nothing that is stored depends on
// ICU's version.

namespace sortie::engine {

/// For a column that is declared with it.
DerivedCollation use_collation(const Collation& collation, Query& query);
/// `value COLLATE collation`.
Expression with_collation(Expression value, const Collation& collation, Query& query);

/// That of a value made from these. Throws 42P21 if two have different explicit ones.
DerivedCollation collation_among(std::span<const Expression> values, const Query& query);
inline DerivedCollation collation_of(const Expression& value, const Query& query) {
    return collation_among({&value, 1}, query);
}
/// What a subquery's column has for those who read it.
inline DerivedCollation as_implicit(DerivedCollation collation) {
    if (collation.strength == DerivedCollation::Strength::kExplicit)
        collation.strength = DerivedCollation::Strength::kImplicit;
    return collation;
}
/// Null for the order of the bytes. Throws 42P22 where two columns' collations have met.
const Collation* settled(DerivedCollation collation, const Query& query);

/// A column for the value, with its type and its collation.
ColumnId add_column_for(const Expression& value, Query& query);

/// Whether it may equal a value that has other bytes.
bool has_loose_equality(const Expression& value, const Query& query);

// These leave alone whatever needs no key. Without a collation, they take the value's own.
Expression order_key(Expression value, const Collation* collation);
Expression order_key(Expression value, const Query& query);
Expression equality_key(Expression value, const Collation* collation);
Expression equality_key(Expression value, const Query& query);
/// The two sides of a comparison, under the collation that they have together.
std::vector<Expression> comparable(Meaning comparison, std::vector<Expression> sides, const Query& query);
/// Adds to the plan whichever of the columns' equality keys are not the columns themselves.
std::vector<ColumnId> add_equality_keys(Plan& plan, std::span<const ColumnId> columns, Query& query);

/// For what picks one of its texts, as min does: an order key from which text_of_key() gets the text back.
Expression keyed_text(Expression value, const Collation& collation);
Expression text_of_key(Expression keyed, DerivedCollation collation);

/// Makes the call of a built-in function follow the collation of its arguments, if it is one that depends on
/// that.
Expression follow_collation(Expression call, std::size_t position, const Query& query);

}  // namespace sortie::engine
