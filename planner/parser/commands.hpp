#pragma once

// The statements that need no binding: a session executes them as the parser gives them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/parser/name.hpp"
#include "types/type.hpp"

namespace sortie::engine::statement {

enum class ObjectKind : std::uint8_t { kTable, kIndex, kView, kCollation, kSequence };

struct Drop {
    ObjectKind kind;
    std::vector<syntax::Name> names;
    bool if_exists = false;
    bool cascade = false;
};

struct Vacuum {
    /// VACUUM INTO 'file'.
    std::optional<std::string> into;
    bool analyze = false;
};

/// CHECK DATABASE.
struct CheckDatabase {};

/// SET name = value. RESET name and SET name TO DEFAULT have no value. Names are in lower case,
/// and "all" is as written in RESET ALL and SHOW ALL.
struct Set {
    std::string name;
    std::optional<std::string> value;
    bool is_reset = false;
    bool is_local = false;
};

struct Show {
    std::string name;
    /// For SHOW STORAGE; absent for every table.
    std::optional<std::string> table = {};
};

struct Transaction {
    enum class Action : std::uint8_t { kBegin, kCommit, kRollback, kSavepoint, kRelease, kRollbackTo };
    Action action;
    bool read_only = false;
    /// It takes the write lock at once.
    bool is_immediate = false;
    std::string savepoint = {};
};

struct Prepare {
    std::string name;
    /// Of the first parameters.
    std::vector<Type> types;
    std::string sql;
};

/// No name is ALL.
struct Deallocate {
    std::optional<std::string> name;
};

struct Discard {
    /// "all", "plans", "sequences" or "temp".
    std::string what;
};

}  // namespace sortie::engine::statement
