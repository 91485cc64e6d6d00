// Sequences and settings.

#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/session_calls.hpp"

namespace sortie::engine {
namespace {

SessionCalls& session_of(const Invocation& call) {
    if (call.environment.session == nullptr)
        fail(sqlstate::kFeatureNotSupported, "{} is not supported here", call.function.name);
    return *call.environment.session;
}

void set_value(const Invocation& call) {
    for_each_row<Text, Int>(call, [&](RowIndex row, Text name, Int value) {
        session_of(call).set_value(name, value, optional_argument<Int>(call, 2, row).value_or(1) != 0);
        store_result(call.result, row, value);
    });
}

std::optional<Text> serial_sequence(const Invocation& call, Text table, Text column) {
    const std::optional<std::string> name = session_of(call).sequence_of(table, column);
    return name ? std::optional(keep_text(call, *name)) : std::nullopt;
}

Text current_setting(const Invocation& call, Text name) {
    return keep_text(call, session_of(call).setting(name));
}

std::optional<Text> setting_if_any(const Invocation& call, Text name, Int may_be_missing) {
    try {
        return current_setting(call, name);
    } catch (const Error& error) {
        if (may_be_missing == 0 || error.sqlstate() != sqlstate::kUndefinedObject) throw;
        return {};
    }
}

void set_config(const Invocation& call) {
    for (const RowIndex row : call.rows) {
        const std::optional<Text> name = optional_argument<Text>(call, 0, row);
        if (!name) fail(sqlstate::kNullValueNotAllowed, "SET requires parameter name");
        session_of(call).change_setting(*name,
                                        std::optional<std::string>(optional_argument<Text>(call, 1, row)),
                                        optional_argument<Int>(call, 2, row).value_or(0) != 0);
        store_result(call.result, row, current_setting(call, *name));
    }
}

}  // namespace

std::span<const Overload> session_overloads() {
    using enum TypeId;
    static constexpr auto kTable = [] {
        auto table = std::to_array<Overload>({
            overload("nextval", {kText}, kBigint,
                     [](const Invocation& call, Text name) { return session_of(call).next_value(name); }),
            overload("currval", {kText}, kBigint,
                     [](const Invocation& call, Text name) { return session_of(call).current_value(name); }),
            overload("lastval", {}, kBigint,
                     [](const Invocation& call) { return session_of(call).current_value({}); }),
            overload("LAST_VALUE", {kText}, kBigint,
                     [](const Invocation& call, Text name) { return session_of(call).state_of(name).first; }),
            overload(
                "IS_CALLED", {kText}, kBoolean,
                [](const Invocation& call, Text name) { return session_of(call).state_of(name).second; }),
            overload<set_value>("setval", {kText, kBigint}, kBigint),
            overload<set_value>("setval", {kText, kBigint, kBoolean}, kBigint),
            overload<serial_sequence>("pg_get_serial_sequence", {kText, kText}, kText),
            overload("current_database", {}, kText, [] { return Text("sortie"); }),
            overload("current_catalog", {}, kText, [] { return Text("sortie"); }),
            overload("current_schema", {}, kText, [] { return Text("public"); }),
            overload<current_setting>("current_setting", {kText}, kText),
            overload<setting_if_any>("current_setting", {kText, kBoolean}, kText),
            overload<set_config>("set_config", {kText, kText, kBoolean}, kText).taking_nulls(),
        });
        for (Overload& entry : table) {
            if (entry.parameter_count > 0 || entry.function.name == "lastval")
                entry.with(Volatility::kVolatile);
        }
        return table;
    }();
    return kTable;
}

}  // namespace sortie::engine
