#pragma once

// The statements that need no binding: a session executes them as the parser gives them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sortie::engine::statement {

enum class ObjectKind : std::uint8_t { kTable, kIndex, kView, kCollation };

struct Drop {
    ObjectKind kind;
    std::vector<std::string> names;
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
};

struct Show {
    std::string name;
    /// For SHOW STORAGE; absent for every table.
    std::optional<std::string> table = {};
};

struct Transaction {
    enum class Action : std::uint8_t { kBegin, kCommit, kRollback };
    Action action;
    bool read_only = false;
};

}  // namespace sortie::engine::statement
