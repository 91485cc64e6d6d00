#include "planner/physical/index_match.hpp"

#include "planner/plan/constant_folding.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/same_expression.hpp"
#include "storage/catalog/table.hpp"
#include "types/array_value.hpp"
#include "types/functions/resolution.hpp"

namespace sortie::engine {
namespace {

using enum Meaning;

/// What every text that matches a pattern of LIKE begins with.
Text literal_start(const Invocation& call, Text pattern) {
    TextBuffer start(&call.arena);
    for (std::size_t i = 0; i < pattern.size() && pattern[i] != '%' && pattern[i] != '_'; ++i) {
        i += pattern[i] == '\\';
        if (i < pattern.size()) start += pattern[i];
    }
    return keep_text(call, start);
}

constexpr Function kLiteralStart{
    .name = "literal_start", .kernel = kernel_of<literal_start>, .never_fails = true};

class IndexMatcher {
public:
    IndexMatcher(const Plan& scan, const Index& index, const Conjuncts& conjuncts)
        : scan_(scan), columns_(set_of(scan.output)), keys_(index.keys), conjuncts_(conjuncts) {
        match_.access.index = &index;
    }

    IndexMatch match() && {
        for (std::size_t key = 0; key < keys_.size() && column_of(key); ++key) {
            if (take_point(*column_of(key)) || take_list(*column_of(key))) continue;
            take_range(key);
            break;
        }
        return std::move(match_);
    }

private:
    std::optional<ColumnId> column_of(std::size_t key) const {
        return column_of_field(scan_.output, scan_.as<Scan>()->fields, keys_[key].column);
    }

    bool is_fixed(const Expression& value) const {
        return !overlaps(columns_read(value), columns_) && !is_volatile(value);
    }

    /// Null unless the expression compares the column in this way.
    const Expression* compared_with(const Expression& expression, ColumnId column, Meaning meaning) const {
        const std::optional<Comparison> found = as_comparison(expression, columns_);
        return found && found->column == column && found->meaning == meaning ? found->value : nullptr;
    }

    static bool tests(const Expression& expression, ColumnId column) {
        return !expression.args.empty() && plain_column(expression.args[0]) == column;
    }

    void settle(const Expression& conjunct) {
        match_.settled.push_back(static_cast<std::size_t>(&conjunct - conjuncts_.data()));
        match_.used.push_back(conjunct);
    }

    bool take_point(ColumnId column) {
        for (const Expression& conjunct : conjuncts_) {
            const std::optional<Comparison> found = as_comparison(conjunct, columns_);
            if (meaning_of(conjunct) == kIsNull && tests(conjunct, column)) {
                match_.access.points.push_back({kNotDistinct, {conjunct.args[0].type, Constant{}}});
            } else if (found && found->column == column &&
                       (found->meaning == kEqual || found->meaning == kNotDistinct)) {
                match_.access.points.push_back({found->meaning, *found->value});
            } else {
                continue;
            }
            match_.access.fixed.push_back(column);
            settle(conjunct);
            return true;
        }
        return false;
    }

    bool take_list(ColumnId column) {
        for (const Expression& conjunct : conjuncts_) {
            std::optional<Expression> array =
                match_.access.list() ? std::nullopt : values_listed(conjunct, column);
            if (!array) continue;
            match_.access.points.push_back({kEqualsAny, std::move(*array)});
            settle(conjunct);
            return true;
        }
        return false;
    }

    /// As an array.
    std::optional<Expression> values_listed(const Expression& conjunct, ColumnId column) const {
        if (meaning_of(conjunct) == kEqualsAny && tests(conjunct, column) && is_fixed(conjunct.args[1]))
            return conjunct.args[1];
        if (const auto* list = conjunct.as<InList>(); list && tests(conjunct, column)) {
            if (conjunct.args[0].type.is_array) return {};
            std::pmr::string array;
            for (const Value& value : *list->values) append_value_element(array, value);
            return Expression{array_of(conjunct.args[0].type), Constant{std::string(array)}};
        }
        if (!conjunct.as<Or>()) return {};
        std::vector<Expression> values;
        for (const Expression& branch : conjunct.args) {
            const Expression* value = compared_with(branch, column, kEqual);
            if (value == nullptr || value->type.is_array || can_fail(*value)) return {};
            values.push_back(*value);
        }
        const Type type =
            array_of(values[0].type.form() == Form::kInt && is_number(values[0].type) ? TypeId::kBigint
                                                                                      : values[0].type.id);
        return Expression{type, Call{&find_overloads("ARRAY")[0]->function}, std::move(values)};
    }

    void take_range(std::size_t key) {
        IndexAccess& access = match_.access;
        access.lower = take_bound(key, kGreater, kGreaterOrEqual);
        access.upper = take_bound(key, kLess, kLessOrEqual);
        const ColumnId column = *column_of(key);
        if (!(access.lower && access.upper) && match_.settled.size() == access.points.size())
            take_prefix(column);
        for (const Expression& conjunct : conjuncts_) {
            if (meaning_of(conjunct) != kIsNotNull || !tests(conjunct, column)) continue;
            access.skips_nulls = true;
            settle(conjunct);
        }
        if (access.lower || access.upper || access.prefix || access.skips_nulls) match_.not_null = column;
    }

    std::optional<IndexAccess::Bound> take_bound(std::size_t key, Meaning beyond, Meaning or_equal) {
        std::optional<IndexAccess::Bound> bound;
        for (const Expression& conjunct : conjuncts_) {
            for (const Meaning meaning : {beyond, or_equal}) {
                const Expression* value = bound ? nullptr : compared_with(conjunct, *column_of(key), meaning);
                if (value == nullptr) continue;
                bound = {{*value}, meaning == or_equal};
                settle(conjunct);
            }
        }
        for (const Expression& conjunct : conjuncts_) {
            const Expression* settled = bound && bound->inclusive ? bound->values.data() : nullptr;
            std::vector<Expression> row = bound && !settled
                                              ? std::vector<Expression>()
                                              : row_bound(conjunct, key, beyond == kGreater, settled);
            if (row.size() <= (bound ? bound->values.size() : 0)) continue;
            if (bound && !same_expression(row[0], bound->values[0])) continue;
            bound = {std::move(row), true};
            match_.used.push_back(conjunct);
        }
        return bound;
    }

    /// The values that the keys from this one on, taken as a row, cannot lie before if the condition holds.
    /// It knows `a >= x AND (a > x OR rest)`, as a comparison of rows is bound, and `a > x OR a = x AND
    /// rest`. `reached` is the x of an `a >= x` that is known to hold.
    std::vector<Expression> row_bound(const Expression& condition, std::size_t key, bool upward,
                                      const Expression* reached) const {
        if (!column_of(key)) return {};
        const auto value_of = [&](const Expression& test, Meaning up, Meaning down) {
            return compared_with(test, *column_of(key), upward ? up : down);
        };
        std::vector<Expression> row;
        if (condition.as<And>()) {
            for (const Expression& part : condition.args) {
                if (reached == nullptr) reached = value_of(part, kGreaterOrEqual, kLessOrEqual);
                if (auto own = row_bound(part, key, upward, reached); own.size() > row.size())
                    row = std::move(own);
            }
            return row;
        }
        if (const Expression* value = value_of(condition, kGreater, kLess)) return {*value};
        if (const Expression* value = value_of(condition, kGreaterOrEqual, kLessOrEqual)) return {*value};
        const Expression* value = condition.as<Or>() && condition.args.size() == 2
                                      ? value_of(condition.args[0], kGreater, kLess)
                                      : nullptr;
        if (value == nullptr) return {};
        for (const Expression& part : conjuncts_of(condition.args[1])) {
            if (const Expression* equal = value_of(part, kEqual, kEqual)) reached = equal;
        }
        if (reached == nullptr || !same_expression(*reached, *value)) return {};
        if (key + 1 < keys_.size()) {
            const bool turns = keys_[key].direction.descending != keys_[key + 1].direction.descending;
            row = row_bound(condition.args[1], key + 1, upward != turns, nullptr);
        }
        row.insert(row.begin(), *value);
        return row;
    }

    void take_prefix(ColumnId column) {
        for (const Expression& conjunct : conjuncts_) {
            const std::string_view name = builtin_name(conjunct);
            if ((name != "~~" && name != "starts_with" && name != "^@") || !tests(conjunct, column) ||
                !is_fixed(conjunct.args[1]))
                continue;
            Expression prefix = conjunct.args[1];
            if (name == "~~") prefix = {prefix.type, Call{&kLiteralStart}, {prefix}};
            fold_constants(prefix, {});
            if (use_prefix(conjunct.args[0], prefix)) match_.access.prefix = std::move(prefix);
            if (match_.access.prefix) return;
        }
    }

    /// Notes the range that it stands for. False if that is everything.
    bool use_prefix(const Expression& column, const Expression& prefix) {
        Expression end = prefix;
        if (auto* constant = std::get_if<Constant>(&end.node); constant && !is_null(constant->value)) {
            if (value_as<Text>(constant->value).empty()) return false;
            std::get<std::string>(constant->value) += '\xFF';
        }
        match_.used.push_back(predicate_call(kGreaterOrEqual, {column, prefix}));
        match_.used.push_back(predicate_call(kLess, {column, end}));
        return true;
    }

    const Plan& scan_;
    ColumnSet columns_;
    const std::vector<IndexKey>& keys_;
    const Conjuncts& conjuncts_;
    IndexMatch match_;
};

}  // namespace

IndexMatch match_index(const Plan& scan, const Index& index, const Conjuncts& conjuncts) {
    return IndexMatcher(scan, index, conjuncts).match();
}

}  // namespace sortie::engine
