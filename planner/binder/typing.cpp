#include "planner/binder/typing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "planner/binder/collating.hpp"
#include "planner/binder/function_names.hpp"
#include "planner/binder/nearest_name.hpp"
#include "planner/parser/missing_names.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/held_errors.hpp"
#include "types/functions/single_call.hpp"
#include "types/positions.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

Value parse_literal(std::string_view text, Type type, std::size_t position, const TimeZone& zone = {}) {
    try {
        return parse_value(text, type, zone);
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), position, error.hint());
    }
}

/// As a numeric. PostgreSQL has no bound on its size.
Value parse_number(std::string_view text, bool has_base, std::size_t position) {
    try {
        return has_base ? Numeric{std::get<std::int64_t>(parse_literal(text, TypeId::kBigint, position))}
                        : parse_literal(text, TypeId::kNumeric, position);
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kNumericValueOutOfRange) throw;
        fail_unsupported(position, has_base ? "a number of more than 64 bits in this base"
                                            : "a number of more than 38 digits");
    }
}

/// Such as 1e100 or 1e-300, which PostgreSQL's numeric holds and ours does not.
bool is_beyond_numeric(std::string_view number) {
    if (number.find_first_of("eE") == std::string_view::npos) return false;
    try {
        return std::get<Numeric>(parse_value(number, TypeId::kNumeric)).scale >= kMaxNumericScale;
    } catch (const Error&) {
        return true;
    }
}

std::string plain_type_name(Type type) { return type_name(without_modifiers(type)); }

std::string describe_call(std::string_view name, std::span<const Type> types, bool is_operator) {
    std::vector<std::string> names;
    for (const Type type : types) names.push_back(plain_type_name(type));
    if (!is_operator) return fmt::format("{}({})", name, fmt::join(names, ", "));
    return fmt::format("{}{} {}", names.size() == 2 ? names[0] + " " : "", name, names.back());
}

/// A char(n) that passes through a function is still printed as wide.
Type with_padding_of(std::span<const Expression> args, Type result) {
    std::optional<std::int32_t> width;
    for (const Expression& arg : args) {
        if (arg.type.id == TypeId::kChar)
            width = width.value_or(arg.type.precision) == arg.type.precision ? arg.type.precision : -1;
    }
    if (result.id == TypeId::kChar) result.precision = width.value_or(-1);
    return result;
}

constexpr const char* kCastHint = "You might need to add explicit type casts.";

}  // namespace

Meaning comparison_meaning(std::string_view op) {
    using enum Meaning;
    for (const Meaning meaning : {kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual}) {
        if (predicate_function(meaning).name == op) return meaning;
    }
    return kOpaque;
}

Expression Typing::literal(const syntax::Literal& literal, std::size_t position) const {
    using enum syntax::Literal::Kind;
    if (literal.kind == kNull) return {TypeId::kUnknown, Constant{}};
    if (literal.kind == kString) return {TypeId::kUnknown, Constant{literal.text}};
    if (literal.kind == kBoolean) return integer_constant(TypeId::kBoolean, literal.text == "true");
    const bool has_base = literal.text.find_first_of("xXoObB") != std::string::npos;
    if (!has_base && is_beyond_numeric(literal.text))
        return {TypeId::kDouble, Constant{parse_literal(literal.text, TypeId::kDouble, position)}};
    Value value = parse_number(literal.text, has_base, position);
    const Int128 whole = std::get<Numeric>(value).coefficient;
    const bool is_whole = has_base || literal.text.find_first_of(".eE") == std::string::npos;
    const auto narrowed = static_cast<std::int64_t>(whole);
    if (!is_whole || narrowed != whole) return {TypeId::kNumeric, Constant{std::move(value)}};
    return integer_constant(std::in_range<std::int32_t>(narrowed) ? TypeId::kInteger : TypeId::kBigint,
                            narrowed);
}

void Typing::give_type(Operand& operand, Type type) {
    if (const auto* parameter = operand.value.as<Parameter>()) {
        Type& known = parameter_types_[parameter->index];
        if (known.id == TypeId::kUnknown) known = type;
        type = known;
    } else if (Value& value = std::get<Constant>(operand.value.node).value; !is_null(value)) {
        if (!type.is(TypeId::kText))
            value = parse_literal(std::get<std::string>(value), type, operand.position,
                                  is_in_stored_text ? TimeZone() : query_.zone);
        if (mentions != nullptr) mentions->literals.emplace_back(operand.position, type);
        if (type.id == TypeId::kTimestamptz && mentions != nullptr)
            mentions->instants.push_back({operand.position, to_text(value, type)});
    }
    operand.value.type = type;
}

/// PostgreSQL fixes these when it parses them, which a stored text could not do.
bool Typing::read_named_moment(Operand& operand, Type type) {
    const auto* literal = operand.value.as<Constant>();
    if (literal == nullptr || is_null(literal->value) || type.is_array ||
        (!is_datetime(type) && type.id != TypeId::kTime) || mentions != nullptr)
        return false;
    const std::string word = to_lower(trim_spaces(std::get<std::string>(literal->value)));
    if (word == "now") {
        operand.value = call_function("now", {}, operand.position);
    } else if (is_among(word, "yesterday today tomorrow") && is_datetime(type)) {
        const Expression days =
            integer_constant(TypeId::kInteger, (word == "tomorrow") - (word == "yesterday"));
        operand.value = call_operator("+", {{call_function("current_date", {}, operand.position)}, {days}},
                                      operand.position);
    }
    return operand.type().id != TypeId::kUnknown;
}

Expression Typing::cast(Operand operand, Type to, Coercion coercion) {
    if (operand.type().id == TypeId::kUnknown && !read_named_moment(operand, to))
        give_type(operand, without_modifiers(to));
    const Type from = operand.type();
    if (from == to) return std::move(operand.value);
    if (!can_cast(from, to, coercion)) {
        if ((is_integer(from) && to.is(TypeId::kBytea)) || (from.is(TypeId::kBytea) && is_integer(to)))
            fail_unsupported(operand.position, "a cast between an integer and bytea");
        fail_at(operand.position, sqlstate::kCannotCoerce, "cannot cast type {} to {}", plain_type_name(from),
                plain_type_name(to));
    }
    // The host's times are UTC's, unless it gave them as text.
    const auto* parameter = operand.value.as<Parameter>();
    const ParameterTexts texts = environment_.parameter_texts;
    const bool is_hosts = parameter && from.is(TypeId::kTimestamp) && environment_.has_hosts_parameters &&
                          (parameter->index >= texts.size() || !texts[parameter->index]);
    const Function& function = cast_function(from, to, coercion, is_hosts ? TimeZone() : query_.zone);
    has_read_zone |= (from.id == TypeId::kTimestamptz) != (to.id == TypeId::kTimestamptz);
    // Literals are cast here, so that a long IN list or INSERT holds plain constants.
    if (const auto* constant = operand.value.as<Constant>()) {
        if (is_null(constant->value) || function.meaning == Meaning::kRelabel) return {to, *constant};
        try {
            return {to, Constant{call_once(function, {{{from, constant->value}}}, to, environment_.memory,
                                           environment_.meter.interrupt(), query_.zone)}};
        } catch (const Error& error) {
            // A value that does not fit is an error only if the cast is ever reached.
            if (!can_be_held(error)) throw;
        }
    }
    environment_.meter.charge(sizeof(Expression));
    return {to, Call{&function}, list_of(std::move(operand.value))};
}

Expression Typing::settle(Operand operand) {
    if (operand.type().id == TypeId::kUnknown) {
        has_guessed_ = has_guessed_ || operand.value.as<Parameter>() != nullptr;
        operand.value.type = TypeId::kText;
    }
    return std::move(operand.value);
}

Expression Typing::argument_of(std::string_view construct, Operand operand, Type type) {
    if (!can_cast(operand.type(), type, Coercion::kAssignment)) {
        fail_at(operand.position, sqlstate::kDatatypeMismatch, "argument of {} must be type {}, not type {}",
                construct, type_name(type), plain_type_name(operand.type()));
    }
    return cast(std::move(operand), type, Coercion::kAssignment);
}

Expression Typing::for_column(Operand operand, std::string_view column, Type type) {
    if (!can_cast(operand.type(), type, Coercion::kAssignment)) {
        throw Error(sqlstate::kDatatypeMismatch,
                    fmt::format("column \"{}\" is of type {} but expression is of type {}", column,
                                plain_type_name(type), plain_type_name(operand.type())),
                    operand.position, "You will need to rewrite or cast the expression.");
    }
    return cast(std::move(operand), type, Coercion::kAssignment);
}

Type Typing::common(std::span<const Operand> operands, std::string_view construct) {
    Type type = operands.front().type();
    for (const Operand& operand : operands) {
        if (type.is(TypeId::kChar) && operand.type().is(TypeId::kUnknown) && is_null_constant(operand.value))
            continue;
        const std::optional<Type> wider = common_type(type, operand.type());
        if (!wider) {
            fail_at(operand.position, sqlstate::kDatatypeMismatch, "{} types {} and {} cannot be matched",
                    construct, plain_type_name(type), plain_type_name(operand.type()));
        }
        type = *wider;
    }
    return type.id == TypeId::kUnknown ? TypeId::kText : type;
}

std::vector<Expression> Typing::unify(Operands operands, std::string_view construct) {
    const Type type = common(operands, construct);
    std::vector<Expression> values;
    values.reserve(operands.size());
    for (Operand& operand : operands) values.push_back(cast(std::move(operand), type));
    return values;
}

Type Typing::comparison_type(Type left, Type right, std::string_view op, std::size_t position) {
    const std::optional<Type> type = common_type(left, right);
    if (!type || type->id == TypeId::kJson) {
        throw Error(sqlstate::kUndefinedFunction,
                    "operator does not exist: " + describe_call(op, std::array{left, right}, true), position,
                    kCastHint);
    }
    if (type->id == TypeId::kUnknown) return TypeId::kText;
    // Beside a varchar, unlike a text, trailing spaces do not count.
    const auto is_varchar = [](Type side) { return side.is(TypeId::kText) && side.precision >= 0; };
    if ((left.is(TypeId::kChar) && is_varchar(right)) || (right.is(TypeId::kChar) && is_varchar(left)))
        return TypeId::kChar;
    // A real is too coarse to hold the other number.
    if (type->is(TypeId::kReal) && is_number(left) && is_number(right) && left.id != right.id)
        return TypeId::kDouble;
    return without_modifiers(*type);
}

Expression Typing::compare(Meaning meaning, Operand left, Operand right, std::size_t position) {
    const std::string_view op = meaning == Meaning::kNotDistinct ? "=" : predicate_function(meaning).name;
    const Type type = comparison_type(left.type(), right.type(), op, position);
    const auto in_form = [&](Operand& side) {
        Expression value =
            cast(std::move(side), type, type.is(TypeId::kChar) ? Coercion::kAssignment : Coercion::kImplicit);
        return meaning_of(value) == Meaning::kRelabel ? std::move(value.args[0]) : std::move(value);
    };
    // The left side is often a copy, as in IN and CASE.
    environment_.meter.charge((count_parts(left.value) + 1) * sizeof(Expression));
    Expression first = in_form(left);
    return predicate_call(meaning, comparable(meaning, list_of(std::move(first), in_form(right)), query_));
}

Expression Typing::call_operator(std::string_view op, Operands operands, std::size_t position) {
    if (const Meaning meaning = comparison_meaning(op); meaning != Meaning::kOpaque)
        return compare(meaning, std::move(operands[0]), std::move(operands[1]), position);
    const auto is_text = [](Type type) { return type.is(TypeId::kText) || type.id == TypeId::kUnknown; };
    if (op == "||" && operands.size() == 2) {
        for (const std::size_t side : {0U, 1U}) {
            const Type own = operands[side].type();
            const Type other = operands[1 - side].type();
            if (is_text(own) || own.is_array || !(is_text(other) || other.is(TypeId::kChar))) continue;
            if ((own.id == TypeId::kBytea || own.id == TypeId::kJsonb) && other.id == TypeId::kUnknown)
                continue;
            operands[side].value = cast(std::move(operands[side]), TypeId::kText, Coercion::kExplicit);
        }
    }
    if ((is_text(operands[0].type()) || is_json(operands[0].type())) && is_missing_operator(op))
        fail_at(position, sqlstate::kFeatureNotSupported, "the text operator {} is not supported", op);
    return call(op, std::move(operands), position, true);
}

Expression Typing::call_function(std::string_view name, Operands operands, std::size_t position) {
    return call(name, std::move(operands), position, false);
}

Typing::Candidates Typing::candidates_for(std::string_view name, Releases releases) const {
    Candidates candidates;
    for (const HostFunction& host : environment_.functions) {
        if (host.function->name != name) continue;
        candidates.functions.push_back(host.function);
        candidates.signatures.push_back({host.arguments, host.result});
    }
    candidates.hosts = candidates.signatures.size();
    for (const Overload* builtin : find_overloads(name, releases)) {
        const Signature signature = builtin->signature();
        const auto hides = [&](const Signature& host) {
            return std::ranges::equal(host.parameters, signature.parameters);
        };
        if (std::ranges::any_of(std::span(candidates.signatures).first(candidates.hosts), hides)) continue;
        candidates.functions.push_back(&builtin->function);
        candidates.signatures.push_back(signature);
    }
    return candidates;
}

Expression Typing::call(std::string_view name, Operands operands, std::size_t position, bool is_operator) {
    // These see the spaces that pad a char(n).
    if (!operands.empty() && operands[0].type().is(TypeId::kChar) &&
        is_among(name, "~~ !~~ ~~* !~~* like ilike ~ !~ ~* !~* octet_length"))
        operands[0].value = call("PADDED", list_of(std::move(operands[0])), position, false);

    // A later overload never takes a call away from the host's function, nor makes an old call ambiguous.
    std::vector<Type> types;
    for (const Operand& operand : operands) types.push_back(operand.type());
    Candidates candidates = candidates_for(name, Releases::kAll);
    if (candidates.hosts > 0 ||
        (contains(types, Type()) && resolve(candidates.signatures, types, is_operator).matches > 1)) {
        Candidates first = candidates_for(name, Releases::kFirst);
        if (resolve(first.signatures, types, is_operator).matches == 1) candidates = std::move(first);
    }
    environment_.meter.charge(sizeof(Expression));
    Choice choice = choose(name, candidates.signatures, std::move(operands), position, is_operator);
    Expression result{choice.result, Call{candidates.functions[choice.index]}, std::move(choice.args)};
    has_read_zone |= reads_zone(result);
    return choice.index < candidates.hosts ? std::move(result)
                                           : follow_collation(std::move(result), position, query_);
}

Typing::Choice Typing::choose(std::string_view name, std::span<const Signature> signatures, Operands operands,
                              std::size_t position, bool is_operator) {
    std::vector<Type> types;
    for (const Operand& operand : operands) types.push_back(operand.type());
    const Resolution resolution = resolve(signatures, types, is_operator);
    if (resolution.matches == 1) {
        Choice choice{resolution.chosen, {}, resolution.result};
        choice.args.reserve(operands.size());
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Type wanted = resolution.arguments[i];
            choice.args.push_back(without_modifiers(types[i]) == wanted
                                      ? std::move(operands[i].value)
                                      : cast(std::move(operands[i]), wanted));
        }
        choice.result = with_padding_of(choice.args, choice.result);
        return choice;
    }
    if (const char* form = unsupported_overload(name, types))
        fail_at(position, sqlstate::kFeatureNotSupported, "{} {} is not supported", name, form);
    const std::string call = describe_call(name, types, is_operator);
    const char* problem = resolution.matches == 0 ? "does not exist" : "is not unique";
    throw Error(resolution.matches == 0 ? sqlstate::kUndefinedFunction : sqlstate::kAmbiguousFunction,
                is_operator ? fmt::format("operator {}: {}", problem, call)
                            : fmt::format("function {} {}", call, problem),
                position, signatures.empty() && !is_operator ? suggest_function(name) : kCastHint);
}

bool Typing::is_host_function(std::string_view name) const {
    return std::ranges::any_of(environment_.functions,
                               [&](const HostFunction& host) { return host.function->name == name; });
}

std::vector<const HostAggregate*> Typing::host_aggregates(std::string_view name) const {
    std::vector<const HostAggregate*> named;
    for (const auto& aggregate : environment_.aggregates) {
        if (aggregate->name == name) named.push_back(aggregate.get());
    }
    return named;
}

void Typing::refuse_missing_function(std::string_view name, std::size_t position) const {
    if (find_overloads(name).empty() && is_missing_function(name) && !is_host_function(name))
        fail_at(position, sqlstate::kFeatureNotSupported, "function {} is not supported", name);
}

std::string Typing::suggest_function(std::string_view name) const {
    std::vector<std::string_view> names = all_function_names();
    for (const HostFunction& host : environment_.functions) names.push_back(host.function->name);
    for (const auto& host : environment_.aggregates) names.push_back(host->name);
    return suggest_name("function", name, names);
}

}  // namespace sortie::engine
