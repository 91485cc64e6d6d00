// Making, joining and searching arrays. array_editing.cpp has the functions that take one apart.

#include "types/array_value.hpp"
#include "types/functions/overload.hpp"
#include "types/ordering.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

TypeId element_type(const Invocation& call) { return call.args[0]->type().id; }

/// Serves ARRAY[...] and every way of joining arrays and elements. A NULL array counts as empty.
void join_into_array(const Invocation& call) {
    TextBuffer array(&call.arena);
    for (const RowIndex row : call.rows) {
        array.clear();
        bool is_null = true;
        for (const Vector* arg : call.args) {
            if (!arg->type().is_array) {
                append_element(array, *arg, row);
            } else if (arg->is_null(row)) {
                continue;
            } else {
                array += arg->data<Text>()[row];
            }
            is_null = false;
        }
        store_result(call.result, row, is_null ? std::nullopt : std::optional(keep_text(call, array)));
    }
}

/// Finds the elements of one array after another. After a join or a window, many rows in turn have the very
/// same array, which is then walked once.
class ElementFinder {
public:
    explicit ElementFinder(const Invocation& call) : call_(call), starts_(&call.arena) {}

    Int count(Text array) {
        if (!is_repeated(array) || count_ < 0) {
            call_.limits.spend(array.size());
            count_ = static_cast<Int>(count_elements(element_type(call_), array));
        }
        return count_;
    }

    /// The elements from this one on, counting from 1.
    Text from(Text array, Int index) {
        const bool keeps_starts = is_repeated(array);
        if (index < 1) return {};
        const auto known = std::min(static_cast<std::size_t>(index - 1), starts_.size());
        ArrayReader reader(element_type(call_), array.substr(known > 0 ? starts_[known - 1] : 0));
        for (index -= static_cast<Int>(known); index > 1 && reader.next(); --index) {
            call_.limits.spend(1);
            if (keeps_starts)
                starts_.push_back(static_cast<std::uint32_t>(array.size() - reader.rest().size()));
        }
        return reader.rest();
    }

private:
    bool is_repeated(Text array) {
        if (array.data() == last_.data() && array.size() == last_.size()) return true;
        last_ = array;
        count_ = -1;
        starts_.clear();
        return false;
    }

    const Invocation& call_;
    Text last_;
    Int count_ = -1;
    /// Of the second element and those after it, as far as they are known.
    std::pmr::vector<std::uint32_t> starts_;
};

void subscript(const Invocation& call) {
    ElementFinder finder(call);
    for_each_row<Text, Int>(call, [&](RowIndex row, Text array, Int index) {
        ArrayReader reader(element_type(call), finder.from(array, index));
        reader.next() ? reader.copy_to(call.result, row) : call.result.set_null(row);
    });
}

Text slice(const Invocation& call, Text array, Int first, Int last) {
    ArrayReader reader(element_type(call), array);
    Int next = 1;
    while (next < first && reader.next()) ++next;
    const Text from_first = reader.rest();
    while (next <= last && reader.next()) ++next;
    return from_first.substr(0, from_first.size() - reader.rest().size());
}

void cardinality(const Invocation& call) {
    ElementFinder finder(call);
    for_each_row<Text>(
        call, [&](RowIndex row, Text array) { store_result(call.result, row, finder.count(array)); });
}

void upper_bound_of(const Invocation& call) {
    ElementFinder finder(call);
    for_each_row<Text, Int>(call, [&](RowIndex row, Text array, Int dimension) {
        store_result(call.result, row,
                     array.empty() || dimension != 1 ? std::nullopt : std::optional(finder.count(array)));
    });
}

/// Calls `visit` with each element, as an array of its own, until it returns true.
template <class Visit>
bool find_element(TypeId type, Text array, Visit visit) {
    for (ArrayReader reader(type, array); reader.next(); array = reader.rest()) {
        if (visit(array.substr(0, array.size() - reader.rest().size()), reader.is_null())) return true;
    }
    return false;
}

bool holds_element(const Invocation& call, Text array, Text wanted) {
    const TypeId type = element_type(call);
    call.limits.spend(array.size());
    return find_element(type, array, [&](Text element, bool is_null) {
        return !is_null && compare_arrays(type, element, wanted) == 0;
    });
}

bool contains_all(const Invocation& call, Text array, Text parts) {
    return !find_element(element_type(call), parts,
                         [&](Text part, bool) { return !holds_element(call, array, part); });
}

bool overlaps(const Invocation& call, Text array, Text parts) {
    return find_element(element_type(call), parts,
                        [&](Text part, bool) { return holds_element(call, array, part); });
}

/// array_position and array_remove, for which a NULL matches a NULL.
template <bool Remove>
void search_array(const Invocation& call) {
    TextBuffer wanted(&call.arena);
    TextBuffer kept(&call.arena);
    for (const RowIndex row : call.rows) {
        if (call.args[0]->is_null(row)) {
            call.result.set_null(row);
            continue;
        }
        wanted.clear();
        kept.clear();
        append_element(wanted, *call.args[1], row);
        Int position = 0;
        const bool found =
            find_element(element_type(call), call.args[0]->data<Text>()[row], [&](Text element, bool) {
                ++position;
                const bool equal = compare_arrays(element_type(call), element, wanted) == 0;
                if (Remove && !equal) kept += element;
                return equal && !Remove;
            });
        if constexpr (Remove) {
            store_result(call.result, row, keep_text(call, kept));
        } else {
            store_result(call.result, row, found ? std::optional(position) : std::nullopt);
        }
    }
}

void array_to_string(const Invocation& call) {
    const Type type = element_of(call.args[0]->type());
    TextBuffer out(&call.arena);
    for (const RowIndex row : call.rows) {
        const auto array = optional_argument<Text>(call, 0, row),
                   separator = optional_argument<Text>(call, 1, row),
                   null = optional_argument<Text>(call, 2, row);
        if (!array || !separator) {
            call.result.set_null(row);
            continue;
        }
        out.clear();
        Text before;
        for (ArrayReader reader(type.id, *array); reader.next();) {
            if (reader.is_null() && !null) continue;
            out += std::exchange(before, *separator);
            if (reader.is_null()) {
                out += *null;
            } else {
                with_form(type.form(), [&]<class T>(T) {
                    append_text(out, type, reader.get<T>(), call.environment.zone);
                });
            }
        }
        store_result(call.result, row, keep_text(call, out));
    }
}

void string_to_array(const Invocation& call) {
    TextBuffer out(&call.arena);
    for (const RowIndex row : call.rows) {
        const auto text = optional_argument<Text>(call, 0, row),
                   separator = optional_argument<Text>(call, 1, row),
                   null = optional_argument<Text>(call, 2, row);
        if (!text) {
            call.result.set_null(row);
            continue;
        }
        out.clear();
        for (std::size_t start = 0, end = 0; end < text->size();
             start = end + separator.value_or("").size()) {
            end = !separator ? start + character_bytes((*text)[start])
                  : separator->empty()
                      ? Text::npos
                      : start + std::min(find_text(text->substr(start), *separator), text->size());
            const Text part = text->substr(start, end - start);
            if (part == null) {
                append_null_element(out);
            } else {
                append_element(out, part);
            }
        }
        store_result(call.result, row, keep_text(call, out));
    }
}

}  // namespace

std::span<const Overload> array_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<join_into_array>("ARRAY", {kAnyElement}, kAnyArray).variadic().taking_nulls(),
        overload<join_into_array>("||", {kAnyArray, kAnyArray}, kAnyArray).taking_nulls(),
        overload<join_into_array>("||", {kAnyArray, kAnyElement}, kAnyArray).taking_nulls(),
        overload<join_into_array>("||", {kAnyElement, kAnyArray}, kAnyArray).taking_nulls(),
        overload<join_into_array>("array_cat", {kAnyArray, kAnyArray}, kAnyArray).taking_nulls(),
        overload<join_into_array>("array_append", {kAnyArray, kAnyElement}, kAnyArray).taking_nulls(),
        overload<join_into_array>("array_prepend", {kAnyElement, kAnyArray}, kAnyArray).taking_nulls(),
        overload<subscript>("subscript", {kAnyArray, kInteger}, kAnyElement).pacing_itself(),
        overload<slice>("slice", {kAnyArray, kInteger, kInteger}, kAnyArray),
        overload<cardinality>("cardinality", {kAnyArray}, kInteger).pacing_itself(),
        overload<upper_bound_of>("array_length", {kAnyArray, kInteger}, kInteger).pacing_itself(),
        overload<upper_bound_of>("array_upper", {kAnyArray, kInteger}, kInteger).pacing_itself(),
        overload("array_lower", {kAnyArray, kInteger}, kInteger,
                 [](Text array, Int dimension) {
                     return array.empty() || dimension != 1 ? std::nullopt : std::optional(1);
                 }),
        overload<contains_all>("@>", {kAnyArray, kAnyArray}, kBoolean),
        overload("<@", {kAnyArray, kAnyArray}, kBoolean,
                 [](const Invocation& call, Text a, Text b) { return contains_all(call, b, a); }),
        overload<overlaps>("&&", {kAnyArray, kAnyArray}, kBoolean),
        overload<search_array<false>>("array_position", {kAnyArray, kAnyElement}, kInteger).taking_nulls(),
        overload<search_array<true>>("array_remove", {kAnyArray, kAnyElement}, kAnyArray).taking_nulls(),
        overload<array_to_string>("array_to_string", {kAnyArray, kText}, kText).taking_nulls().reading_zone(),
        overload<array_to_string>("array_to_string", {kAnyArray, kText, kText}, kText)
            .taking_nulls()
            .reading_zone(),
        overload<string_to_array>("string_to_array", {kText, kText}, array_of(kText)).taking_nulls(),
        overload<string_to_array>("string_to_array", {kText, kText, kText}, array_of(kText)).taking_nulls(),
    };
    return kTable;
}

}  // namespace sortie::engine
