// SELECT, VALUES and set operations, with their clauses.

#include "planner/parser/grammar.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

std::unique_ptr<Query> query_of_table(Name table, const std::vector<Name>& columns) {
    auto query = std::make_unique<Query>();
    auto& select = std::get<Select>(query->body);
    query->position = table.position;
    for (const Name& column : columns)
        select.targets.push_back({{column.position, ColumnName{"", column.text}}});
    if (columns.empty()) select.targets.push_back({{table.position, ColumnName{}}});
    select.from.push_back({table.position, std::move(table)});
    return query;
}

std::unique_ptr<Query> Grammar::query(std::unique_ptr<Query> first) {
    const auto repeated = [&](std::string_view clause) {
        fail_at(position(), sqlstate::kSyntaxError, "multiple {} clauses not allowed", clause);
    };
    std::vector<CommonTable> with = first ? std::vector<CommonTable>() : with_clause();
    if (!first && sees_any("insert update delete merge")) unsupported("changing data inside a query");
    std::unique_ptr<Query> result = set_operations(std::move(first), false);
    if (sees("order")) {
        if (!result->order.empty()) repeated("ORDER BY");
        expect("order by");
        result->order = sort_items();
    }
    limits(*result);
    refuse("for update, for share, for no key, for key share");
    if (accept("for read only")) limits(*result);
    close_with_clause(with);
    if (!with.empty() && !result->with.empty()) repeated("WITH");
    if (!with.empty()) result->with = std::move(with);
    return result;
}

std::unique_ptr<Query> Grammar::set_operations(std::unique_ptr<Query> first, bool only_intersect) {
    Level level(*this);
    if (!first) first = simple_query();
    while (sees_any(only_intersect ? "intersect" : "union intersect except")) {
        using enum SetOperation::Kind;
        const std::size_t at = position();
        const SetOperation::Kind kind = accept("union")                        ? kUnion
                                        : expect_either("except", "intersect") ? kExcept
                                                                               : kIntersect;
        const bool all = !accept("distinct") && accept("all");
        auto* chain = std::get_if<SetOperation>(&first->body);
        if (chain == nullptr || kind != kUnion || chain->kind != kind || chain->all != all ||
            first->has_clauses()) {
            meter().charge(sizeof(Query));
            auto outer = std::make_unique<Query>();
            outer->position = at;
            chain = &outer->body.emplace<SetOperation>(SetOperation{kind, all});
            chain->operands.push_back(std::exchange(first, std::move(outer)));
            level.wrap();
        }
        chain->operands.push_back(kind == kIntersect ? simple_query() : set_operations({}, true));
    }
    return first;
}

std::unique_ptr<Query> Grammar::simple_query() {
    if (accept("(")) {
        auto inner = query();
        expect(")");
        return inner;
    }
    meter().charge(sizeof(Query));
    if (sees("table")) {
        const std::size_t at = take().start;
        FromItem item{.start = position()};
        named_table(item);
        item.end = previous_end();
        std::unique_ptr<Query> whole = query_of_table({"", at}, {});
        std::get<Select>(whole->body).from[0] = std::move(item);
        return whole;
    }
    auto result = std::make_unique<Query>();
    result->position = position();
    if (accept("values")) {
        values(result->body.emplace<Values>());
    } else {
        select(std::get<Select>(result->body));
    }
    return result;
}

void Grammar::values(Values& out) {
    do {
        expect("(");
        const std::size_t at = position();
        std::size_t width = 0;
        do {
            const std::size_t before = meter().used();
            if (const std::optional<std::size_t> packed = out.add(expression())) {
                meter().rewind(before);
                meter().charge(*packed);
            }
            ++width;
        } while (accept(","));
        expect(")");
        if (out.width != 0 && out.width != width)
            fail_at(at, sqlstate::kSyntaxError, "VALUES lists must all be the same length");
        out.width = width;
    } while (accept(","));
}

/// A result column may take a reserved word for its name without AS, unless a clause could start with it.
bool Grammar::sees_bare_label() const {
    if (token().kind != Token::Kind::kWord) return sees_name();
    return !sees_any(
        "array as create except fetch for from grant group having intersect into isnull limit "
        "notnull offset on order overlaps returning to union where window with");
}

std::vector<Target> Grammar::targets() {
    std::vector<Target> list;
    do {
        Target& target =
            list.emplace_back(Target{sees("*") ? Expr{take().start, ColumnName{}} : expression()});
        if (accept("as") || sees_bare_label()) target.alias = label().text;
    } while (accept(","));
    return list;
}

void Grammar::select(Select& out) {
    const std::pair outer{std::exchange(select_start_, position()),
                          std::exchange(qualifies_by_asof_, std::nullopt)};
    std::optional<Name>* const into = std::exchange(into_, nullptr);
    expect("select");
    if (accept("distinct on (")) {
        out.distinct_on = expressions();
        expect(")");
    } else {
        out.distinct = !accept("all") && accept("distinct");
    }
    if (!at_statement_end() &&
        !sees_any(
            "from where ) group having window union intersect except order limit offset fetch for into")) {
        out.targets = targets();
    }
    if (into != nullptr && accept("into")) {
        const bool is_temporary = temporary();
        accept("table");
        *into = new_name(is_temporary);
    }
    if (accept("from")) out.from = from_list();
    if (accept("where")) out.where = expression();
    if (accept("group")) group_by(out);
    if (accept("having")) out.having = expression();
    if (accept("qualify")) out.qualify = expression();
    for (bool has_more = accept("window"); has_more; has_more = accept(",")) {
        std::string window_name = name().text;
        expect("as");
        out.windows.emplace_back(std::move(window_name), window());
    }
    if (!out.qualify && accept("qualify")) out.qualify = expression();
    std::tie(select_start_, qualifies_by_asof_) = outer;
}

void Grammar::group_by(Select& out) {
    expect("by");
    if (accept("all")) {
        out.group_by_all =
            at_statement_end() || sees_qualify_clause() ||
            sees_any(") having window union intersect except order limit offset fetch for with");
        if (out.group_by_all) return;
    } else {
        out.group_distinct = accept("distinct");
    }
    do {
        out.group_by.push_back(grouping_item());
    } while (accept(","));
}

Expr Grammar::grouping_item() {
    const std::size_t at = position();
    if (accept("( )")) return {at, Construct::kRow};
    if (!sees("rollup (") && !sees("cube (") && !sees("grouping sets")) return expression();
    const Level level(*this);
    Expr item{at, accept("rollup")                         ? Construct::kRollup
                  : expect_either("cube", "grouping sets") ? Construct::kCube
                                                           : Construct::kGroupingSets};
    expect("(");
    do {
        item.args.push_back(item.is(Construct::kGroupingSets) ? grouping_item() : expression());
    } while (accept(","));
    expect(")");
    return item;
}

void Grammar::limits(Query& out) {
    while (sees_any("limit offset fetch")) {
        std::optional<Expr>& count = sees("offset") ? out.offset : out.limit;
        if (count)
            fail_at(position(), sqlstate::kSyntaxError, "multiple {} clauses not allowed",
                    sees("offset") ? "OFFSET" : "LIMIT");
        if (accept("limit")) {
            count = accept("all") ? Expr{position(), Literal{Literal::Kind::kNull}} : expression();
        } else if (accept("offset")) {
            count = expression();
            if (sees_any("row rows")) take();
        } else {
            expect_either("fetch next", "fetch first");
            count = sees_any("row rows") ? Expr{position(), Literal{Literal::Kind::kNumber, "1"}}
                                         : expression(Precedence::kSign);
            expect_either("row", "rows");
            if (sees("with ties") && out.order.empty()) {
                fail_at(position(), sqlstate::kSyntaxError,
                        "WITH TIES cannot be specified without ORDER BY clause");
            }
            const auto* literal = count->as<Literal>();
            if (sees("with ties") && literal != nullptr && literal->kind == Literal::Kind::kNull) {
                fail_at(count->position, sqlstate::kInvalidRowCountInLimit,
                        "row count cannot be null in FETCH FIRST ... WITH TIES clause");
            }
            out.with_ties = expect_either("with ties", "only");
        }
    }
}

std::vector<SortItem> Grammar::sort_items() {
    std::vector<SortItem> items;
    do {
        items.push_back({expression(), direction()});
    } while (accept(","));
    return items;
}

Direction Grammar::direction() {
    const bool descending = accept("desc") || accept("using >");
    if (!descending && !accept("using <")) accept("asc");
    if (sees("using")) unsupported("ORDER BY USING an operator other than < and >");
    return {descending, accept("nulls first") || (!accept("nulls last") && descending)};
}

}  // namespace sortie::engine::syntax
