#pragma once

// The syntax of CREATE and ALTER. What will be stored as SQL is kept as text, and is bound as it will be ever
// after. The name of something temporary has the schema kTemporary.

#include <optional>
#include <variant>
#include <vector>

#include "planner/parser/commands.hpp"
#include "storage/catalog/table.hpp"
#include "types/ordering.hpp"

namespace sortie::engine::syntax {

/// It has been parsed once, for its errors and its end.
struct WrittenText {
    std::string sql;
    /// Where it starts in the statement.
    std::size_t start = 0;
};

struct SequenceOptions {
    /// Present and empty for NO MINVALUE, NO MAXVALUE, and RESTART with no value.
    using Choice = std::optional<std::optional<std::int64_t>>;

    std::optional<Type> type;
    std::optional<std::int64_t> increment;
    std::optional<std::int64_t> start;
    Choice least;
    Choice greatest;
    Choice restart;
    std::optional<bool> cycles;
    std::optional<Name> name;
    /// OWNED BY: a table and its column, or for NONE two empty names.
    std::optional<std::pair<Name, Name>> owner;
};

struct Constraint {
    enum class Kind : std::uint8_t { kCheck, kNotNull, kUnique, kPrimaryKey };

    Kind kind;
    /// Its text may be empty.
    Name name;
    std::vector<Name> columns = {};
    WrittenText condition = {};
    bool is_validated = true;
    bool nulls_are_equal = false;
};

struct ColumnDefinition {
    Name name;
    Type type;
    std::optional<WrittenText> default_value;
    std::optional<Name> collation;
    std::vector<Constraint> constraints;
    bool is_serial = false;
    Identity identity = Identity::kNone;
    SequenceOptions sequence;
};

struct IndexDefinition {
    struct Key {
        /// A column, or else what an expression is called in the index's own name.
        Name name;
        std::optional<WrittenText> expression;
        Direction direction;
    };

    Name name;
    std::vector<Key> keys;
    std::optional<WrittenText> where;
    bool unique = false;
    bool nulls_are_equal = false;
};

struct CreateIndex {
    Name table;
    IndexDefinition index;
    bool if_not_exists = false;
};

struct CreateView {
    Name name;
    std::vector<Name> column_names;
    bool or_replace = false;
    WrittenText query;
    /// See View.
    bool has_bare_asof_join = false;
};

struct CreateSequence {
    Name name;
    bool if_not_exists = false;
    SequenceOptions options;
};

/// What ALTER may do. COMMENT and REINDEX are among them.
namespace alteration {

struct AddColumn {
    ColumnDefinition column;
    bool if_not_exists = false;
};
struct DropColumn {
    Name column;
    bool if_exists = false;
    bool cascade = false;
};
struct ChangeType {
    Name column;
    Type type;
    std::optional<Name> collation = {};
    std::optional<WrittenText> conversion = {};
};
struct SetDefault {
    Name column;
    std::optional<WrittenText> value;
};
struct DropNotNull {
    Name column;
};
struct ChangeIdentity {
    Name column;
    bool adds = false;
    /// Absent if it stays as it is, and kNone to drop it.
    std::optional<Identity> identity = {};
    SequenceOptions options = {};
    bool if_exists = false;
};
struct DropConstraint {
    Name name;
    bool if_exists = false;
};
struct Validate {
    Name constraint;
};
struct Rename {
    enum class Part : std::uint8_t { kWhole, kColumn, kConstraint };
    Part part;
    Name from;
    Name to;
};
struct Comment {
    std::optional<Name> column;
    std::string text;
};
struct Reindex {};

}  // namespace alteration

struct Alter {
    using Action =
        std::variant<alteration::AddColumn, alteration::DropColumn, alteration::ChangeType,
                     alteration::SetDefault, alteration::DropNotNull, alteration::ChangeIdentity, Constraint,
                     alteration::DropConstraint, alteration::Validate, alteration::Rename,
                     alteration::Comment, alteration::Reindex, SequenceOptions>;

    std::string tag;
    statement::ObjectKind kind;
    Name object;
    bool if_exists = false;
    /// None for OWNER TO, since nothing has an owner.
    std::vector<Action> actions = {};
};

}  // namespace sortie::engine::syntax
