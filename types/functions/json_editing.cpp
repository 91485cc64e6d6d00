// Changed copies of JSON. Where keys may have left their order, the copy is read again.

#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/json_parser.hpp"
#include "types/json_text.hpp"

namespace sortie::engine {
namespace {

/// Writes the items of one container, with the commas between them.
class JsonWriter {
public:
    JsonWriter(TextBuffer& out, JsonKind kind, bool has_spaces = true)
        : out_(out), is_object_(kind == JsonKind::kObject), has_spaces_(has_spaces) {
        out += is_object_ ? '{' : '[';
    }

    /// Returns where the value goes. `key` has its quotes.
    TextBuffer& start_item(Text key = {}) {
        if (std::exchange(has_items_, true)) out_ += has_spaces_ ? ", " : ",";
        return is_object_ ? (out_ += key) += has_spaces_ ? ": " : ":" : out_;
    }
    void copy_items(Text container) {
        for (JsonItems items(container); items.next();) start_item(items.key()) += items.value();
    }
    void finish() { out_ += is_object_ ? '}' : ']'; }

private:
    TextBuffer& out_;
    bool is_object_;
    bool has_spaces_;
    bool has_items_ = false;
};

void concatenate_jsonb(TextBuffer& out, Text a, Text b) {
    const bool merges = kind_of_json(a) == JsonKind::kObject && kind_of_json(b) == JsonKind::kObject;
    TextBuffer joined(out.get_allocator());
    JsonWriter writer(joined, merges ? JsonKind::kObject : JsonKind::kArray);
    for (const Text side : {a, b}) {
        if (merges || kind_of_json(side) == JsonKind::kArray) {
            writer.copy_items(side);
        } else {
            writer.start_item() += side;
        }
    }
    writer.finish();
    append_jsonb(out, joined);
}

/// is_dropped(item, position) is asked of each key of an object, or each element of an array.
template <class IsDropped>
void drop_json_items(TextBuffer& out, Text json, const IsDropped& is_dropped) {
    if (!is_json_container(json)) fail(sqlstate::kInvalidParameterValue, "cannot delete from scalar");
    JsonWriter writer(out, kind_of_json(json));
    Int position = 0;
    for (JsonItems items(json); items.next(); ++position) {
        if (!is_dropped(items.key().empty() ? items.value() : items.key(), position))
            writer.start_item(items.key()) += items.value();
    }
    writer.finish();
}

void drop_json_key(TextBuffer& out, Text json, Text key) {
    drop_json_items(out, json,
                    [&](Text item, Int) { return item.starts_with('"') && json_string_is(item, key); });
}

void drop_json_keys(TextBuffer& out, const Invocation& call, Text json, Text keys) {
    drop_json_items(out, json, [&](Text item, Int) {
        call.limits.spend(keys.size());
        for (ArrayReader reader(TypeId::kText, keys); item.starts_with('"') && reader.next();) {
            if (!reader.is_null() && json_string_is(item, reader.get<Text>())) return true;
        }
        return false;
    });
}

void drop_json_element(TextBuffer& out, Text json, Int index) {
    if (kind_of_json(json) == JsonKind::kObject)
        fail(sqlstate::kInvalidParameterValue, "cannot delete from object using integer index");
    if (index < 0) index += static_cast<Int>(count_json_items(json));
    drop_json_items(out, json, [&](Text, Int position) { return position == index; });
}

enum class JsonEdit : std::uint8_t { kDelete, kReplace, kReplaceOrAdd, kInsertBefore, kInsertAfter };

/// Copies JSON, changing what is at the end of a path.
struct PathEdit {
    JsonEdit edit;
    Text value;
    TextBuffer& out;

    void copy(Text json, ArrayReader path, std::size_t depth) const {
        const bool has_step = path.next();
        if (has_step && path.is_null())
            fail(sqlstate::kNullValueNotAllowed, "path element at position {} is null", depth + 1);
        if (!has_step || !is_json_container(json)) {
            out += json;
            return;
        }
        require_json_depth(++depth);
        const Text step = path.get<Text>();
        const bool is_object = kind_of_json(json) == JsonKind::kObject;
        const bool adds = path.rest().empty() && edit >= JsonEdit::kReplaceOrAdd;
        const Int index = is_object ? 0 : index_of(step, json, depth);

        JsonWriter writer(out, kind_of_json(json));
        bool is_done = index < 0;
        if (is_done && adds) writer.start_item() += value;
        Int position = 0;
        for (JsonItems items(json); items.next(); ++position) {
            if (is_object ? !json_string_is(items.key(), step) : position != index) {
                writer.start_item(items.key()) += items.value();
                continue;
            }
            is_done = true;
            path.rest().empty() ? change(items, writer)
                                : (writer.start_item(items.key()), copy(items.value(), path, depth));
        }
        if (!is_done && adds) {
            TextBuffer key(out.get_allocator());
            append_json_string(key, step);
            writer.start_item(key) += value;
        }
        writer.finish();
    }

    /// Negative if it is before the first.
    static Int index_of(Text step, Text array, std::size_t depth) {
        const std::optional<std::int32_t> index = parse_whole<std::int32_t>(step);
        if (!index)
            fail(sqlstate::kInvalidTextRepresentation,
                 "path element at position {} is not an integer: \"{}\"", depth, step);
        return *index < 0 ? *index + static_cast<Int>(count_json_items(array)) : *index;
    }

    void change(const JsonItems& item, JsonWriter& writer) const {
        if (edit >= JsonEdit::kInsertBefore && !item.key().empty())
            fail(sqlstate::kInvalidParameterValue, "cannot replace existing key");
        if (edit == JsonEdit::kInsertAfter) writer.start_item() += item.value();
        if (edit != JsonEdit::kDelete) writer.start_item(item.key()) += value;
        if (edit == JsonEdit::kInsertBefore) writer.start_item() += item.value();
    }
};

void edit_at_path(TextBuffer& out, Text json, Text path, JsonEdit edit, Text value) {
    if (!is_json_container(json)) fail(sqlstate::kInvalidParameterValue, "cannot change a path in a scalar");
    if (json.size() == 2 && edit < JsonEdit::kReplaceOrAdd) path = "";
    TextBuffer edited(out.get_allocator());
    PathEdit{edit, value, edited}.copy(json, {TypeId::kText, path}, 0);
    append_jsonb(out, edited);
}

/// The fourth argument chooses the other edit, if it differs from its default.
template <JsonEdit Usual, JsonEdit Other, bool Default>
void put_at_path(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const auto text = [&](std::size_t position) { return call.args[position]->data<Text>()[row]; };
        edit_at_path(out, text(0), text(1),
                     optional_argument<Int>(call, 3, row).value_or(Default) == Default ? Usual : Other,
                     text(2));
        return true;
    });
}

/// As jsonb_set, but the fifth argument says what a NULL value means.
void put_at_path_laxly(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const auto text = [&](std::size_t position) { return optional_argument<Text>(call, position, row); };
        const std::optional<Int> adds = call.args.size() > 3 ? optional_argument<Int>(call, 3, row) : 1;
        if (!text(0) || !text(1) || !adds) return false;
        const Text treatment = call.args.size() > 4 ? text(4).value_or("") : "use_json_null";
        if (!treatment.empty() && (text(2) || treatment == "use_json_null")) {
            edit_at_path(out, *text(0), *text(1), *adds != 0 ? JsonEdit::kReplaceOrAdd : JsonEdit::kReplace,
                         text(2).value_or("null"));
        } else if (treatment == "delete_key") {
            edit_at_path(out, *text(0), *text(1), JsonEdit::kDelete, "");
        } else if (treatment == "return_target") {
            out += *text(0);
        } else if (treatment == "raise_exception") {
            fail(sqlstate::kNullValueNotAllowed, "JSON value must not be null");
        } else {
            fail(sqlstate::kInvalidParameterValue,
                 "null_value_treatment must be delete_key, return_target, use_json_null or raise_exception");
        }
        return true;
    });
}

void append_without_nulls(TextBuffer& out, Text json, bool has_spaces, bool in_arrays, std::size_t depth) {
    if (!is_json_container(json)) {
        TextBuffer space(out.get_allocator());
        return json.starts_with('"') ? append_json_string(out, unquote_json(json, space))
                                     : static_cast<void>(out += json);
    }
    require_json_depth(++depth);
    JsonWriter writer(out, kind_of_json(json), has_spaces);
    for (JsonItems items(json); items.next();) {
        if (items.value() != "null" || (items.key().empty() && !in_arrays))
            append_without_nulls(writer.start_item(items.key()), items.value(), has_spaces, in_arrays, depth);
    }
    writer.finish();
}

void strip_json_nulls(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        append_without_nulls(out, trim_spaces(call.args[0]->data<Text>()[row]),
                             call.result.type().is(TypeId::kJsonb),
                             optional_argument<Int>(call, 1, row).value_or(0) != 0, 0);
        return true;
    });
}

void append_indented(TextBuffer& out, Text json, std::size_t depth) {
    constexpr std::size_t kIndent = 4;
    if (!is_json_container(json)) {
        out += json;
        return;
    }
    require_json_depth(depth + 1);
    out += json.front();
    Text before = "\n";
    for (JsonItems items(json); items.next(); before = ",\n") {
        out.append(before)
            .append(kIndent * (depth + 1), ' ')
            .append(items.key())
            .append(items.key().empty() ? "" : ": ");
        append_indented(out, items.value(), depth + 1);
    }
    out.append("\n").append(kIndent * depth, ' ') += json.back();
}

}  // namespace

std::span<const Overload> json_editing_overloads() {
    using enum TypeId;
    using enum JsonEdit;
    constexpr Type kTexts = array_of(kText);
    static constexpr Overload kTable[] = {
        overload<concatenate_jsonb>("||", {kJsonb, kJsonb}, kJsonb),
        overload<drop_json_key>("-", {kJsonb, kText}, kJsonb),
        overload<drop_json_keys>("-", {kJsonb, kTexts}, kJsonb),
        overload<drop_json_element>("-", {kJsonb, kInteger}, kJsonb),
        overload("#-", {kJsonb, kTexts}, kJsonb,
                 [](TextBuffer& out, Text json, Text path) { edit_at_path(out, json, path, kDelete, ""); }),
        overload<put_at_path<kReplaceOrAdd, kReplace, true>>("jsonb_set", {kJsonb, kTexts, kJsonb}, kJsonb),
        overload<put_at_path<kReplaceOrAdd, kReplace, true>>("jsonb_set", {kJsonb, kTexts, kJsonb, kBoolean},
                                                             kJsonb),
        overload<put_at_path<kInsertBefore, kInsertAfter, false>>("jsonb_insert", {kJsonb, kTexts, kJsonb},
                                                                  kJsonb),
        overload<put_at_path<kInsertBefore, kInsertAfter, false>>("jsonb_insert",
                                                                  {kJsonb, kTexts, kJsonb, kBoolean}, kJsonb),
        overload<put_at_path_laxly>("jsonb_set_lax", {kJsonb, kTexts, kJsonb}, kJsonb).taking_nulls(),
        overload<put_at_path_laxly>("jsonb_set_lax", {kJsonb, kTexts, kJsonb, kBoolean}, kJsonb)
            .taking_nulls(),
        overload<put_at_path_laxly>("jsonb_set_lax", {kJsonb, kTexts, kJsonb, kBoolean, kText}, kJsonb)
            .taking_nulls(),
        overload<strip_json_nulls>("json_strip_nulls", {kJson}, kJson),
        overload<strip_json_nulls>("jsonb_strip_nulls", {kJsonb}, kJsonb),
        overload<strip_json_nulls>("json_strip_nulls", {kJson, kBoolean}, kJson),
        overload<strip_json_nulls>("jsonb_strip_nulls", {kJsonb, kBoolean}, kJsonb),

        overload("jsonb_pretty", {kJsonb}, kText,
                 [](TextBuffer& out, Text json) { append_indented(out, json, 0); }),
    };
    return kTable;
}

}  // namespace sortie::engine
