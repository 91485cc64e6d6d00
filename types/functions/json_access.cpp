// Looking into json and jsonb.

#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/json_order.hpp"
#include "types/json_parser.hpp"
#include "types/json_text.hpp"

namespace sortie::engine {
namespace {

using Found = std::optional<Text>;

bool is_of_jsonb(const Invocation& call) { return call.args[0]->type().is(TypeId::kJsonb); }

/// What the call's result should hold: the JSON itself, or as text, for which a string loses its quotes and
/// null is NULL.
Found as_result(const Invocation& call, Found json) {
    if (!json || call.result.type().id != TypeId::kText) return json;
    if (kind_of_json(*json) == JsonKind::kNull) return {};
    if (kind_of_json(*json) != JsonKind::kString) return json;
    TextBuffer space(&call.arena);
    const Text text = unquote_json(*json, space);
    return text.data() == space.data() ? keep_text(call, text) : text;
}

Found json_member(const Invocation& call, Text json, Text key) {
    return as_result(call, find_json_member(json, key, is_of_jsonb(call)));
}

Found json_element(const Invocation& call, Text json, Int index) {
    const bool is_lone_scalar =
        is_of_jsonb(call) && !is_json_container(json);  // which jsonb keeps as an array of one
    return as_result(call,
                     is_lone_scalar && (index == 0 || index == -1) ? json : find_json_element(json, index));
}

Found step_into(const Invocation& call, Found json, Found step) {
    if (!json || !step) return {};
    if (kind_of_json(*json) == JsonKind::kObject) return find_json_member(*json, *step, is_of_jsonb(call));
    const std::optional<std::int32_t> index = parse_whole<std::int32_t>(*step);
    return index ? find_json_element(*json, *index) : std::nullopt;
}

Found json_at_path(const Invocation& call, Text json, Text path) {
    Found found = trim_spaces(json);
    for (ArrayReader steps(TypeId::kText, path); steps.next();)
        found = step_into(call, found, steps.is_null() ? Found() : steps.get<Text>());
    return as_result(call, found);
}

void json_at_steps(const Invocation& call) {
    for_each_row<Text>(call, [&](RowIndex row, Found found) {
        for (const Vector* step : call.args.subspan(1))
            found = step_into(call, found, step->data<Text>()[row]);
        store_result(call.result, row, as_result(call, found));
    });
}

Text json_typeof(Text json) {
    constexpr std::array<Text, 6> kNames{"null", "string", "number", "boolean", "array", "object"};
    return kNames[static_cast<std::size_t>(kind_of_json(json))];
}

void require_json_kind(const Invocation& call, Text json, JsonKind kind) {
    if (kind_of_json(json) == kind) return;
    fail(sqlstate::kInvalidParameterValue, "cannot call {} on a JSON {}", to_lower(call.function.name),
         json_typeof(json));
}

Int json_array_length(const Invocation& call, Text json) {
    require_json_kind(call, json, JsonKind::kArray);
    return static_cast<Int>(count_json_items(json));
}

Text as_json_record(const Invocation& call, Text json) {
    require_json_kind(call, json, JsonKind::kObject);
    return json;
}

/// As an array, for the binder to unnest.
template <JsonKind Kind, bool WantsKeys = false>
void list_json_items(TextBuffer& out, const Invocation& call, Text json) {
    require_json_kind(call, json, Kind);
    for (JsonItems items(json); items.next();) {
        const Found item = as_result(call, WantsKeys ? items.key() : items.value());
        item ? append_element(out, *item) : append_null_element(out);
    }
}

bool json_has_key(Text json, Text key) {
    const JsonKind kind = kind_of_json(json);
    if (kind == JsonKind::kString) return json_string_is(json, key);
    for (JsonItems items(json); items.next();) {
        const Text item = kind == JsonKind::kObject ? items.key() : items.value();
        if (item.starts_with('"') && json_string_is(item, key)) return true;
    }
    return false;
}

template <bool WantsAll>
bool json_has_keys(const Invocation& call, Text json, Text keys) {
    for (ArrayReader reader(TypeId::kText, keys); reader.next(); call.limits.spend(json.size())) {
        if (!reader.is_null() && json_has_key(json, reader.get<Text>()) != WantsAll) return !WantsAll;
    }
    return WantsAll;
}

bool json_contains_part(Text json, Text part, CallLimits& limits, std::size_t depth) {
    if (kind_of_json(json) != kind_of_json(part)) return false;
    if (!is_json_container(json)) return compare_jsonb_parts(json, part) == 0;
    require_json_depth(++depth);
    JsonItems own(json);
    for (JsonItems wanted(part); wanted.next(); limits.spend(json.size())) {
        if (wanted.key().empty()) own = JsonItems(json);  // the keys of both come in one order
        do {
            if (!own.next()) return false;
        } while (own.key() != wanted.key() ||
                 !json_contains_part(own.value(), wanted.value(), limits, depth));
    }
    return true;
}

bool json_contains(const Invocation& call, Text json, Text part) {
    if (kind_of_json(json) != JsonKind::kArray || is_json_container(part))
        return json_contains_part(json, part, call.limits, 0);
    for (JsonItems items(json); items.next();) {
        if (compare_jsonb_parts(items.value(), part) == 0) return true;
    }
    return false;
}

/// `kind` is the word after IS JSON.
bool text_is_json(const Invocation& call, Text text, Text kind) {
    try {
        check_json(text, &call.arena);
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kInvalidTextRepresentation) throw;
        return false;
    }
    return kind == "value" || (kind == "scalar" ? !is_json_container(text) : kind == json_typeof(text));
}

}  // namespace

std::span<const Overload> json_access_overloads() {
    using enum TypeId;
    constexpr Type kTexts = array_of(kText);
    constexpr JsonKind kList = JsonKind::kArray;
    constexpr JsonKind kMap = JsonKind::kObject;
    static constexpr Overload kTable[] = {
        overload<json_member>("->", {kJson, kText}, kJson),
        overload<json_member>("->", {kJsonb, kText}, kJsonb),
        overload<json_member>("->>", {kJson, kText}, kText),
        overload<json_member>("->>", {kJsonb, kText}, kText),
        overload<json_element>("->", {kJson, kInteger}, kJson),
        overload<json_element>("->", {kJsonb, kInteger}, kJsonb),
        overload<json_element>("->>", {kJson, kInteger}, kText),
        overload<json_element>("->>", {kJsonb, kInteger}, kText),
        overload<json_at_path>("#>", {kJson, kTexts}, kJson),
        overload<json_at_path>("#>", {kJsonb, kTexts}, kJsonb),
        overload<json_at_path>("#>>", {kJson, kTexts}, kText),
        overload<json_at_path>("#>>", {kJsonb, kTexts}, kText),
        overload<json_at_steps>("json_extract_path", {kJson, kText}, kJson).variadic(),
        overload<json_at_steps>("jsonb_extract_path", {kJsonb, kText}, kJsonb).variadic(),
        overload<json_at_steps>("json_extract_path_text", {kJson, kText}, kText).variadic(),
        overload<json_at_steps>("jsonb_extract_path_text", {kJsonb, kText}, kText).variadic(),
        overload<json_typeof>("json_typeof", {kJson}, kText),
        overload<json_typeof>("jsonb_typeof", {kJsonb}, kText),
        overload<json_array_length>("json_array_length", {kJson}, kInteger),
        overload<json_array_length>("jsonb_array_length", {kJsonb}, kInteger),
        overload<list_json_items<kList>>("JSON_ARRAY_ELEMENTS", {kJson}, array_of(kJson)),
        overload<list_json_items<kList>>("JSONB_ARRAY_ELEMENTS", {kJsonb}, array_of(kJsonb)),
        overload<list_json_items<kList>>("JSON_ARRAY_ELEMENTS_TEXT", {kJson}, kTexts),
        overload<list_json_items<kList>>("JSONB_ARRAY_ELEMENTS_TEXT", {kJsonb}, kTexts),
        overload<list_json_items<kMap, true>>("JSON_OBJECT_KEYS", {kJson}, kTexts),
        overload<list_json_items<kMap, true>>("JSONB_OBJECT_KEYS", {kJsonb}, kTexts),
        overload<list_json_items<kMap>>("JSON_EACH", {kJson}, array_of(kJson)),
        overload<list_json_items<kMap>>("JSONB_EACH", {kJsonb}, array_of(kJsonb)),
        overload<list_json_items<kMap>>("JSON_EACH_TEXT", {kJson}, kTexts),
        overload<list_json_items<kMap>>("JSONB_EACH_TEXT", {kJsonb}, kTexts),

        overload<as_json_record>("JSON_TO_RECORD", {kJson}, kJson),
        overload<as_json_record>("JSONB_TO_RECORD", {kJsonb}, kJsonb),
        overload<json_has_key>("?", {kJsonb, kText}, kBoolean),
        overload<json_has_key>("jsonb_exists", {kJsonb, kText}, kBoolean),
        overload<json_has_keys<false>>("?|", {kJsonb, kTexts}, kBoolean),
        overload<json_has_keys<true>>("?&", {kJsonb, kTexts}, kBoolean),
        overload<json_contains>("@>", {kJsonb, kJsonb}, kBoolean),
        overload(
            "<@", {kJsonb, kJsonb}, kBoolean,
            [](const Invocation& call, Text part, Text json) { return json_contains(call, json, part); }),
        overload<text_is_json>("IS JSON", {kText, kText}, kBoolean),
    };
    return kTable;
}

}  // namespace sortie::engine
