#include "planner/binder/column_label.hpp"

namespace sortie::engine {
namespace {

std::string first_label_of(const syntax::Query& query) {
    if (const auto* operation = std::get_if<syntax::SetOperation>(&query.body))
        return first_label_of(*operation->operands[0]);
    const auto* select = std::get_if<syntax::Select>(&query.body);
    return select == nullptr || select->targets.empty() ? "column1" : column_label(select->targets[0]);
}

bool is_case(const syntax::Expr& expr) {
    return expr.is(syntax::Construct::kSearchedCase) || expr.is(syntax::Construct::kSimpleCase);
}

/// The name of the column or function that the value comes from, if there is one.
std::string origin_label(const syntax::Expr& expr) {
    if (const auto* column = expr.as<syntax::ColumnName>()) return column->column;
    if (const auto* call = expr.as<syntax::FunctionCall>()) return call->name;
    if (const auto* subquery = expr.as<syntax::Subquery>()) {
        if (subquery->kind == syntax::Subquery::Kind::kValue) return first_label_of(*subquery->query);
        return subquery->kind == syntax::Subquery::Kind::kExists ? "exists" : "array";
    }
    if (expr.is(syntax::Construct::kArray)) return "array";
    if (expr.as<syntax::Cast>() || expr.as<syntax::Collate>() || expr.is(syntax::Construct::kSubscript))
        return origin_label(expr.args[0]);
    return is_case(expr) ? origin_label(expr.args.back()) : "";
}

}  // namespace

std::string column_label(const syntax::Target& target) {
    if (!target.alias.empty()) return target.alias;
    if (std::string label = origin_label(target.expr); !label.empty()) return label;
    if (const auto* cast = target.expr.as<syntax::Cast>()) return std::string(short_type_name(cast->type));
    return is_case(target.expr) ? "case" : "?column?";
}

}  // namespace sortie::engine
