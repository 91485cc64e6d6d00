#include "types/functions/collated.hpp"

#include "types/array_value.hpp"
#include "types/collator.hpp"
#include "types/functions/overload.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

std::string locale_of(const Invocation& call) {
    return std::string(call.args.back()->data<Text>()[call.rows.front()]);
}

/// The result is what append(buffer, text) makes of the first argument, or of each of its elements.
template <class Append>
void map_texts(const Invocation& call, const Append& append) {
    TextBuffer buffer(&call.arena);
    TextBuffer element(&call.arena);
    for (const RowIndex row : call.rows) {
        const Text text = call.args[0]->data<Text>()[row];
        call.limits.spend(text.size());
        buffer.clear();
        if (!call.result.type().is_array) append(buffer, text);
        for (ArrayReader elements(TypeId::kText, call.result.type().is_array ? text : ""); elements.next();) {
            element.clear();
            if (!elements.is_null()) append(element, elements.get<Text>());
            append_value_element(buffer, elements.is_null() ? Value() : Value(std::string(element)));
        }
        call.result.data<Text>()[row] = keep_text(call, buffer);
    }
}

template <bool KeepsText>
void make_keys(const Invocation& call) {
    const Collator collator(locale_of(call));
    map_texts(call, [&](TextBuffer& out, Text text) {
        collator.append_key(out, text);
        if (KeepsText) out += text;
    });
}

void strip_keys(const Invocation& call) {
    map_texts(call, [](TextBuffer& out, Text keyed) { out += keyed.substr(keyed.find('\0') + 1); });
}

template <CaseMapper::Case Wanted>
void map_collated_case(const Invocation& call) {
    const CaseMapper mapper(locale_of(call));
    map_texts(call, [&](TextBuffer& out, Text text) { mapper.append(out, text, Wanted); });
}

/// Matches a pattern whose literal parts may equal texts of any length. It keeps all the places that the
/// pattern so far can reach, so it never backs up.
class LooseLike {
public:
    explicit LooseLike(const Invocation& call)
        : limits_(call.limits), collator_(locale_of(call)), reached_(&call.arena), literal_(&call.arena) {}

    bool matches(Text text, Text pattern, Text escape) {
        if (!escape.empty() && escape.size() != character_bytes(escape.front()))
            fail(sqlstate::kInvalidEscapeSequence, "invalid escape string");
        text_ = text;
        reached_.assign(text.size() + 1, false);
        reached_[0] = true;
        literal_.clear();
        while (!pattern.empty()) {
            const bool is_escaped = !escape.empty() && pattern.starts_with(escape);
            if (is_escaped) pattern.remove_prefix(escape.size());
            if (pattern.empty())
                fail(sqlstate::kInvalidEscapeSequence, "LIKE pattern must not end with escape character");
            const char next = pattern.front();
            pattern.remove_prefix(1);
            if (is_escaped || (next != '%' && next != '_')) {
                literal_ += next;
                continue;
            }
            pass_literal();
            pass_wildcard(next == '%');
        }
        pass_literal();
        return reached_.back() != 0;
    }

private:
    std::size_t after(std::size_t place) const {
        return place + (place < text_.size() ? character_bytes(text_[place]) : 1);
    }

    void pass_literal() {
        // From the end, so that each place is read before it is written.
        for (std::size_t begin = text_.size() + 1; !literal_.empty() && begin-- > 0;) {
            if (!std::exchange(reached_[begin], false)) continue;
            for (std::size_t end = begin; end <= text_.size(); end = after(end)) {
                limits_.spend(end - begin + 1);
                if (collator_.are_equal(text_.substr(begin, end - begin), literal_)) reached_[end] = true;
            }
        }
        literal_.clear();
    }

    void pass_wildcard(bool takes_any_number) {
        limits_.spend(text_.size());
        char earlier = false;
        for (std::size_t place = 0; place <= text_.size(); place = after(place)) {
            if (!takes_any_number) {
                std::swap(earlier, reached_[place]);
            } else if (earlier != 0 || reached_[place] != 0) {
                reached_[place] = earlier = true;
            }
        }
    }

    CallLimits& limits_;
    Collator collator_;
    Text text_;
    /// A flag for each place in the text.
    TextBuffer reached_;
    TextBuffer literal_;
};

void like_loosely(const Invocation& call) {
    LooseLike like(call);
    for_each_row<Text, Text, Text>(call, [&](RowIndex row, Text text, Text pattern, Text escape) {
        call.result.data<Int>()[row] = like.matches(text, pattern, escape);
    });
}

constexpr CollatedFunctions kCollatedFunctions{
    {.name = "sort_key", .kernel = make_keys<false>, .never_fails = true},
    {.name = "keyed_text", .kernel = make_keys<true>, .never_fails = true},
    {.name = "text_of_key", .kernel = strip_keys, .never_fails = true},
    {.name = "lower", .kernel = map_collated_case<CaseMapper::Case::kLower>, .never_fails = true},
    {.name = "upper", .kernel = map_collated_case<CaseMapper::Case::kUpper>, .never_fails = true},
    {.name = "initcap", .kernel = map_collated_case<CaseMapper::Case::kTitle>, .never_fails = true},
    {.name = "collated_like", .kernel = like_loosely},
    {.name = "collate", .kernel = pass_first, .never_fails = true},
    {.name = "collate", .kernel = pass_first, .never_fails = true},
};

}  // namespace

const CollatedFunctions& collated_functions() { return kCollatedFunctions; }

}  // namespace sortie::engine
