// Making json and jsonb from other values.

#include "types/functions/json_building.hpp"

#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/json_parser.hpp"
#include "types/json_text.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

/// As ISO 8601 has it: with a T, and with the minutes of an offset.
void make_iso_time(TextBuffer& text, Type type) {
    const std::size_t space = text.find(' ');
    if (type.id == TypeId::kDate || space == Text::npos) return;
    text[space] = 'T';
    const std::size_t end = std::min(text.find(' '), text.size());
    if (type.id == TypeId::kTimestamptz && text[end - 3] != ':') text.insert(end, ":00");
}

void append_elements_as_json(TextBuffer& out, Type type, Text array, Text separator, const TimeZone& zone,
                             bool skips_nulls = false);

template <class Held>
void append_as_json(TextBuffer& out, Type type, Held value, const TimeZone& zone) {
    if constexpr (std::is_same_v<Held, Text>) {
        if (type.is_array) return append_elements_as_json(out, type, value, ",", zone);
        if (type.id == TypeId::kText) return append_json_string(out, value);
    }
    TextBuffer text(out.get_allocator());
    append_text(text, type, value, zone);
    if (type.id == TypeId::kBoolean) text = text == "t" ? "true" : "false";
    if (is_datetime(type)) make_iso_time(text, type);
    if (type.id == TypeId::kBoolean || is_json(type) || (is_number(type) && is_digit(text.back()))) {
        out += text;
    } else {
        append_json_string(out, text);
    }
}

void append_elements_as_json(TextBuffer& out, Type type, Text array, Text separator, const TimeZone& zone,
                             bool skips_nulls) {
    out += '[';
    Text before;
    for (ArrayReader reader(type.id, array); reader.next();) {
        if (reader.is_null() && skips_nulls) continue;
        // json_agg starts no line for a NULL.
        out += reader.is_null() && before.starts_with(", ") ? ", " : before;
        out += reader.is_null() ? "null" : "";
        before = separator;
        if (!reader.is_null())
            with_form(element_of(type).form(),
                      [&]<class T>(T) { append_as_json(out, element_of(type), reader.get<T>(), zone); });
    }
    out += ']';
}

void append_argument_as_json(TextBuffer& out, const Invocation& call, std::size_t position, RowIndex row) {
    append_to_json(out, *call.args[position], row, call.environment.zone);
}

void append_argument_as_key(TextBuffer& out, const Invocation& call, std::size_t position, RowIndex row) {
    const Vector& key = *call.args[position];
    if (key.is_null(row)) {
        const bool is_json_result = call.result.type().is(TypeId::kJson);
        fail(is_json_result ? sqlstate::kNullValueNotAllowed : sqlstate::kInvalidParameterValue,
             "null value not allowed for object key");
    }
    if (key.type().is_array || is_json(key.type()))
        fail(sqlstate::kInvalidParameterValue, "key value must be scalar, not array, composite, or json");
    const std::size_t start = out.size();
    append_argument_as_json(out, call, position, row);
    if (out[start] != '"') out.insert(start, 1, '"') += '"';
}

/// Write(buffer, call, row) spells it as PostgreSQL's json has it. A jsonb is that, read again.
template <auto Write>
void build_json(const Invocation& call) {
    TextBuffer json(&call.arena);
    const bool is_jsonb = call.result.type().is(TypeId::kJsonb);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        json.clear();
        Write(is_jsonb ? json : out, call, row);
        if (is_jsonb) append_jsonb(out, json);
        return true;
    });
}

void write_one_value(TextBuffer& out, const Invocation& call, RowIndex row) {
    append_argument_as_json(out, call, 0, row);
}

void write_array_value(TextBuffer& out, const Invocation& call, RowIndex row) {
    const bool is_pretty = optional_argument<Int>(call, 1, row).value_or(0) != 0;
    append_elements_as_json(out, call.args[0]->type(), call.args[0]->data<Text>()[row],
                            is_pretty ? ",\n " : ",", call.environment.zone);
}

template <bool SkipsNulls>
void write_built_array(TextBuffer& out, const Invocation& call, RowIndex row) {
    out += '[';
    Text before;
    for (std::size_t i = 0; i < call.args.size(); ++i) {
        if (!SkipsNulls || !call.args[i]->is_null(row))
            append_argument_as_json(out += std::exchange(before, ", "), call, i, row);
    }
    out += ']';
}

/// A row of a table is written without spaces.
template <bool IsRow, bool SkipsNulls = false>
void write_built_object(TextBuffer& out, const Invocation& call, RowIndex row) {
    if (call.args.size() % 2 != 0)
        fail(sqlstate::kInvalidParameterValue, "argument list must have even number of elements");
    out += '{';
    Text before;
    for (std::size_t i = 0; i < call.args.size(); i += 2) {
        if (SkipsNulls && call.args[i + 1]->is_null(row)) continue;
        append_argument_as_key(out += std::exchange(before, IsRow ? "," : ", "), call, i, row);
        append_argument_as_json(out += IsRow ? ":" : " : ", call, i + 1, row);
    }
    out += '}';
}

Text with_unique_keys(const Invocation& call, Text object) {
    std::pmr::vector<Text> keys(&call.arena);
    for (JsonItems items(object); items.next();) keys.push_back(items.key());
    std::ranges::sort(keys);
    if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end())
        fail(sqlstate::kDuplicateJsonObjectKeyValue, "duplicate JSON object key value: {}", *twice);
    return object;
}

/// From keys and values that take turns in one array, or are in two.
void write_object_of_arrays(TextBuffer& out, const Invocation& call, RowIndex row) {
    ArrayReader keys(TypeId::kText, call.args[0]->data<Text>()[row]);
    ArrayReader second(TypeId::kText, optional_argument<Text>(call, 1, row).value_or(""));
    ArrayReader& values = call.args.size() == 1 ? keys : second;
    const auto fail_lengths = [] {
        fail(sqlstate::kArraySubscriptError, "there must be as many values as keys");
    };
    out += '{';
    for (Text before; keys.next();) {
        if (keys.is_null()) fail(sqlstate::kNullValueNotAllowed, "null value not allowed for object key");
        append_json_string(out += std::exchange(before, ", "), keys.get<Text>());
        if (!values.next()) fail_lengths();
        out += values.is_null() ? " : null" : " : ";
        if (!values.is_null()) append_json_string(out, values.get<Text>());
    }
    if (values.next()) fail_lengths();
    out += '}';
}

/// The end of json_agg, from array_agg's result, a separator and whether to skip NULLs.
void write_gathered_array(TextBuffer& out, const Invocation& call, RowIndex row) {
    append_elements_as_json(out, call.args[0]->type(), call.args[0]->data<Text>()[row],
                            call.args[1]->data<Text>()[row], call.environment.zone,
                            call.args[2]->data<Int>()[row] != 0);
}

/// The end of json_object_agg, from an object for each row.
void write_gathered_object(TextBuffer& out, const Invocation& call, RowIndex row) {
    out += "{ ";
    Text before;
    for (ArrayReader objects(TypeId::kText, call.args[0]->data<Text>()[row]); objects.next();) {
        const Text member = objects.get<Text>().substr(1, objects.get<Text>().size() - 2);
        if (call.args[1]->data<Int>()[row] == 0 || !(member.ends_with(": null")))
            (out += std::exchange(before, ", ")) += member;
    }
    out += " }";
}

}  // namespace

void append_to_json(TextBuffer& out, const Vector& values, std::size_t row, const TimeZone& zone) {
    if (values.is_null(row)) {
        out += "null";
        return;
    }
    with_form(values.type().form(),
              [&]<class T>(T) { append_as_json(out, values.type(), values.data<T>()[row], zone); });
}

std::span<const Overload> json_building_overloads() {
    using enum TypeId;
    constexpr Type kTexts = array_of(kText);
    static constexpr auto kTable = [&] {
        auto table = std::to_array<Overload>({
            overload<build_json<write_one_value>>("to_json", {kAnyElement}, kJson),
            overload<build_json<write_one_value>>("to_jsonb", {kAnyElement}, kJsonb),
            overload<build_json<write_one_value>>("to_json", {kAnyArray}, kJson),
            overload<build_json<write_one_value>>("to_jsonb", {kAnyArray}, kJsonb),
            overload<build_json<write_built_array<false>>>("json_build_array", {}, kJson),
            overload<build_json<write_built_array<false>>>("jsonb_build_array", {}, kJsonb),
            overload<build_json<write_built_array<false>>>("json_build_array", {kAnyElement}, kJson)
                .variadic()
                .taking_nulls(),
            overload<build_json<write_built_array<false>>>("jsonb_build_array", {kAnyElement}, kJsonb)
                .variadic()
                .taking_nulls(),
            overload<build_json<write_built_object<false>>>("json_build_object", {}, kJson),
            overload<build_json<write_built_object<false>>>("jsonb_build_object", {}, kJsonb),
            overload<build_json<write_built_object<false>>>("json_build_object", {kAnyElement}, kJson)
                .variadic()
                .taking_nulls(),
            overload<build_json<write_built_object<false>>>("jsonb_build_object", {kAnyElement}, kJsonb)
                .variadic()
                .taking_nulls(),
            overload<build_json<write_object_of_arrays>>("json_object", {kTexts}, kJson),
            overload<build_json<write_object_of_arrays>>("jsonb_object", {kTexts}, kJsonb),
            overload<build_json<write_object_of_arrays>>("json_object", {kTexts, kTexts}, kJson),
            overload<build_json<write_object_of_arrays>>("jsonb_object", {kTexts, kTexts}, kJsonb),
            overload<build_json<write_gathered_array>>("JSON_AGG", {kAnyArray, kText, kBoolean}, kJson),
            overload<build_json<write_gathered_object>>("JSON_OBJECT_AGG", {kAnyArray, kBoolean}, kJson),
            overload<build_json<write_built_array<true>>>("JSON_ARRAY_STRICT", {kAnyElement}, kJson)
                .variadic()
                .taking_nulls(),
            overload<build_json<write_built_object<false, true>>>("JSON_OBJECT_STRICT", {kAnyElement}, kJson)
                .variadic()
                .taking_nulls(),
            overload<with_unique_keys>("UNIQUE KEYS", {kJson}, kJson),
            overload<build_json<write_array_value>>("array_to_json", {kAnyArray}, kJson),
            overload<build_json<write_array_value>>("array_to_json", {kAnyArray, kBoolean}, kJson),
            overload<build_json<write_built_object<true>>>("ROW", {kAnyElement}, kJson)
                .variadic()
                .taking_nulls(),
        });
        for (Overload& entry : table) entry.reading_zone();
        return table;
    }();
    return kTable;
}

}  // namespace sortie::engine
