#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planner/binder/named_queries.hpp"
#include "planner/binder/operand_binder.hpp"

namespace sortie::engine {

struct FileChoice;

/// FROM, with its tables, views, subqueries, functions and joins, and the WHERE above it.
class FromBinder {
public:
    FromBinder(OperandBinder& operands, SubqueryBinder& subqueries, NamedQueries& named,
               const BindEnvironment& environment, Typing& typing, PlanLimits& limits, Query& query,
               CurrentBlock block)
        : operands_(operands),
          subqueries_(subqueries),
          named_(named),
          environment_(environment),
          typing_(typing),
          limits_(limits),
          query_(query),
          block_(block) {}

    /// Joins the items to `rows`, which may be absent.
    FromTable bind_from(const std::vector<syntax::FromItem>& items, std::optional<FromTable> rows = {});
    /// Describes each file, to learn the columns.
    FromTable bind_files(FileChoice choice);
    void bind_filter(Plan& plan, const std::optional<syntax::Expr>& where);

    /// The tables and views that the statement itself names.
    const std::vector<std::string>& dependencies() const { return dependencies_; }
    bool reads_file() const { return reads_file_; }
    bool has_sampled_types() const { return has_sampled_types_; }

private:
    FromTable bind_from_item(const syntax::FromItem& item);
    FromTable bind_named_table(syntax::Name name, const syntax::FromItem& item);
    FromTable bind_view(const View& view, std::size_t position);
    FromTable bind_table_function(const syntax::TableFunction& function, const syntax::Alias& alias);
    FromTable bind_json_records(const syntax::TableFunction& function, const syntax::Alias& alias);
    FromTable bind_join(const syntax::Join& join, std::size_t position);
    /// What a LATERAL item sees.
    Scope items_beside() const;
    void connect(Plan& left, Plan right, const syntax::Join& join, std::optional<Expression> condition,
                 std::size_t position);
    void join_using(FromTable& left, FromTable right, const syntax::Join& join, std::size_t position);

    OperandBinder& operands_;
    SubqueryBinder& subqueries_;
    NamedQueries& named_;
    const BindEnvironment& environment_;
    Typing& typing_;
    PlanLimits& limits_;
    Query& query_;
    CurrentBlock block_;
    std::vector<std::string> dependencies_;
    bool reads_file_ = false;
    bool has_sampled_types_ = false;
};

}  // namespace sortie::engine
