#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "memory/budget.hpp"
#include "planner/parser/name.hpp"
#include "types/interrupt.hpp"
#include "types/type.hpp"

namespace sortie::engine {

namespace syntax {
struct Expr;
struct Statement;
}  // namespace syntax

inline constexpr std::size_t kMaxStatementBytes = 256 * kMiB;
/// Of expressions and subqueries. Every later pass recurses over the tree, on a stack of 512 kB or more.
inline constexpr std::size_t kMaxNesting = 200;
inline constexpr std::size_t kMaxParameters = 65535;

/// What a statement needs before it can be bound.
enum class StatementClass : std::uint8_t {
    kTransaction,  // BEGIN, COMMIT, ROLLBACK, and savepoints
    kSetting,      // SET, SHOW, RESET, PREPARE, and EXECUTE until it is known of what
    kRead,
    kWrite,  // ANALYZE and VACUUM too, but not VACUUM INTO
};

/// Owns all that it needs: the script may go away.
struct ParsedStatement {
    std::shared_ptr<const syntax::Statement> tree;
    StatementClass statement_class;
    /// The highest n of any $n.
    std::size_t parameter_count = 0;
    /// For the tree.
    std::shared_ptr<const Reservation> memory;
};

/// What `a ASOF JOIN b` is. The first release, whose views are stored as text, took the word for an alias.
enum class BareAsof : std::uint8_t { kJoin, kAlias };

/// Parses the statement at `offset`, and moves `offset` past it and its semicolon. Gives nothing if
/// only blanks, comments and semicolons remain. Positions in errors, here and when binding, are
/// offsets in `script`.
std::optional<ParsedStatement> parse_next(std::string_view script, std::size_t& offset, Budget& budget,
                                          const Interrupt& interrupt = {},
                                          BareAsof bare_asof = BareAsof::kJoin);

// Each of these takes a text that is nothing else. Their errors have no position.
syntax::Expr parse_expression(std::string_view sql);
Type parse_type_name(std::string_view name);
syntax::Name parse_object_name(std::string_view name);

/// The length of the text up to and with the semicolon that ends its first statement, if one does.
std::optional<std::size_t> find_statement_end(std::string_view sql);

}  // namespace sortie::engine
