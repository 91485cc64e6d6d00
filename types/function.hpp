#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "memory/generation_context.hpp"
#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

class CallLimits;
class SessionCalls;
struct Function;

/// What a function may know about the statement that calls it.
struct CallEnvironment {
    /// now(), as a timestamptz.
    std::int64_t transaction_start = 0;
    TimeZone zone = {};
    /// Null outside a session. Only volatile functions may use it, since they run on its thread.
    SessionCalls* session = nullptr;
    /// Volatile expressions are computed for one row at a time, because they see each other's effects.
    bool goes_row_by_row = false;
};

/// One call of a scalar function over a batch.
struct Invocation {
    const Function& function;
    std::span<const Vector* const> args;
    /// The positions to compute. The others must be neither read nor written.
    Selection rows;
    /// Already reset. Its type carries the modifiers that a cast must apply.
    Vector& result;
    /// For Bytes results, which may also point into the arguments.
    GenerationContext& arena;
    const CallEnvironment& environment;
    CallLimits& limits;
    /// Where a kernel may keep something, such as a compiled pattern, for its next call from the same place.
    /// May be null.
    std::shared_ptr<void>* memo = nullptr;
};

/// What the planner understands about a function. A comparison has two arguments of one form, and
/// agrees with compare_as().
enum class Meaning : std::uint8_t {
    kOpaque,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kNotDistinct,  // IS NOT DISTINCT FROM
    kEqualsAny,    // = ANY (array)
    kNot,
    kIsNull,
    kIsNotNull,
    kCast,
    kRelabel,  // a cast that leaves the held value as it is, such as integer to bigint
    kAttempt,  // its argument, or NULL where that fails
    kErrorOf,  // the error with which its argument fails, or NULL
};

enum class Volatility : std::uint8_t {
    kImmutable,
    kStable,  // the same throughout a statement, like now()
    kVolatile,
};

/// One overload of a scalar function, operator or cast. It outlives every plan that points to it.
struct Function {
    /// An operator's name is its symbol.
    std::string_view name;
    void (*kernel)(const Invocation&) = nullptr;
    /// A NULL argument gives NULL, and the kernel never sees that row.
    bool strict = true;
    Meaning meaning = Meaning::kOpaque;
    Volatility volatility = Volatility::kImmutable;
    /// Null unless it is the host's.
    void* state = nullptr;
    /// No argument makes it fail. Comparisons and relabellings need not say so.
    bool never_fails = false;
    /// It tells `limits` of its work, and so may be given any number of large values at once.
    bool paces_itself = false;
    /// Where it takes or gives a timestamptz, its result depends on the session's time zone.
    bool may_read_zone = false;
    bool is_thread_safe = true;

    /// Whether it must run on the statement's thread, a row after another.
    bool is_pinned() const { return !is_thread_safe || volatility == Volatility::kVolatile; }
};

/// The function for a comparison, NOT or a test for NULL. It serves arguments of every type.
const Function& predicate_function(Meaning meaning);

}  // namespace sortie::engine
