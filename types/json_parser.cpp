#include "types/json_parser.hpp"

#include <vector>

#include "memory/generation_context.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/json_text.hpp"

#ifdef SORTIE_SIMDJSON
#include <simdjson.h>
#endif

namespace sortie::engine {

#ifdef SORTIE_SIMDJSON

namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t kParserBytesPerByte = 6;  // an index of 4, and the strings

[[noreturn]] void fail_json(std::string_view why) {
    throw Error(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type json", {},
                std::string(why));
}

template <class T>
T value_or_fail(simdjson::simdjson_result<T> result) {
    if (result.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    if (result.error() != simdjson::SUCCESS) fail_json(simdjson::error_message(result.error()));
    return std::move(result).value_unsafe();
}

std::string_view take_json_digits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    if (digits.empty()) fail_json("A number is malformed.");
    text.remove_prefix(digits.size());
    return digits;
}

/// From the token, because simdjson's own numbers would lose digits.
struct JsonNumber {
    explicit JsonNumber(std::string_view token)
        : is_negative(take_prefix(token, "-")), whole(take_json_digits(token)) {
        if (take_prefix(token, ".")) fraction = take_json_digits(token);
        is_plain = !is_negative && token.empty();
        if (take_prefix(token, "e") || take_prefix(token, "E")) {
            const int sign = take_sign(token) ? -1 : 1;
            exponent = sign * parse_whole<std::int64_t>(take_json_digits(token)).value_or(INT64_MAX);
        }
        if (!token.empty() || (whole.size() > 1 && whole[0] == '0')) fail_json("A number is malformed.");
    }

    /// As PostgreSQL prints a numeric.
    void append_to(std::pmr::string& out) const {
        constexpr std::int64_t kLargestExponent = 1000;  // so that a short text is never a huge value
        if (std::abs(exponent) > kLargestExponent)
            fail(sqlstate::kNumericValueOutOfRange, "value overflows numeric format");
        const auto is_zero = [](std::string_view digits) {
            return digits.find_first_not_of('0') == digits.npos;
        };
        if (is_negative && !(is_zero(whole) && is_zero(fraction))) out += '-';
        const std::size_t start = out.size();
        const std::int64_t scale = std::ssize(fraction) - exponent;
        out.append(static_cast<std::size_t>(std::max<std::int64_t>(-exponent, 0)), '0')
            .append(whole)
            .append(fraction);
        out.append(static_cast<std::size_t>(std::max<std::int64_t>(-scale, 0)), '0');
        const std::size_t point = out.size() - static_cast<std::size_t>(std::max<std::int64_t>(scale, 0));
        if (scale > 0) out.insert(point, 1, '.');
        out.erase(start, std::min(out.find_first_not_of('0', start), point - 1) - start);
    }

    bool is_negative;
    std::string_view whole;
    std::string_view fraction;
    std::int64_t exponent = 0;
    /// It is printed as it is written.
    bool is_plain = false;
};

/// simdjson checks only what it is asked for, so this asks for everything.
class JsonWalk {
public:
    /// With no `out`, it only checks.
    JsonWalk(std::pmr::string* out, std::pmr::memory_resource* memory)
        : out_(out), memory_(memory), members_(memory) {}

    void walk_text(std::string_view text) {
        constexpr std::size_t kSmallText = 4 * kKiB;
        std::optional<Reservation> charge;
        if (auto* context = text.size() > kSmallText ? dynamic_cast<Context*>(memory_) : nullptr)
            charge.emplace(context->budget()).grow(text.size() * kParserBytesPerByte);
        // In brackets, a lone scalar is like any other value.
        members_.reserve(16);
        std::pmr::string padded(text.size() + 2 + simdjson::SIMDJSON_PADDING, ' ', memory_);
        padded[0] = '[';
        padded[text.copy(&padded[1], text.size()) + 1] = ']';

        ondemand::parser parser;
        ondemand::document document =
            value_or_fail(parser.iterate(padded.data(), text.size() + 2, padded.size()));
        std::size_t count = 0;
        for (const auto element : value_or_fail(document.get_array())) {
            walk(value_or_fail(element), 0);
            ++count;
        }
        if (count != 1 || document.current_location().error() == simdjson::SUCCESS)
            fail_json("It must be one value.");
    }

    /// For an array or an object that is followed by padding.
    void walk_container(ondemand::parser& parser, std::string_view text) {
        ondemand::document document =
            value_or_fail(parser.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING));
        walk(value_or_fail(document.get_value()), 0);
    }

private:
    struct Member {
        std::string_view key;
        /// In the output.
        std::size_t start;
        std::size_t end;

        auto order() const { return std::pair(key.size(), key); }
    };

    void emit(std::string_view text) {
        if (out_ != nullptr) *out_ += text;
    }

    void emit_string(std::string_view text) {
        if (out_ == nullptr) return;
        if (text.find('\0') != text.npos)
            fail(sqlstate::kUntranslatableCharacter, "\\u0000 cannot be converted to text");
        append_json_string(*out_, text);
    }

    void walk(ondemand::value value, std::size_t depth) {
        const ondemand::json_type type = value_or_fail(value.type());
        if (type == ondemand::json_type::object) return walk_object(value, depth + 1);
        if (type == ondemand::json_type::array) return walk_array(value, depth + 1);
        std::string_view token = value.raw_json_token();
        while (!token.empty() &&
               (token.back() == ' ' || token.back() == '\n' || token.back() == '\r' || token.back() == '\t'))
            token.remove_suffix(1);
        if (type == ondemand::json_type::string)
            return token.back() == '"' && token.find('\\') == token.npos
                       ? emit(token)
                       : emit_string(value_or_fail(value.get_string()));
        if (token == "true" || token == "false" || token == "null") return emit(token);
        const JsonNumber number(token);
        if (number.is_plain) return emit(token);
        if (out_ != nullptr) number.append_to(*out_);
    }

    void walk_array(ondemand::value array, std::size_t depth) {
        require_json_depth(depth);
        emit("[");
        std::string_view separator;
        for (const auto element : value_or_fail(array.get_array())) {
            emit(std::exchange(separator, ", "));
            walk(value_or_fail(element), depth);
        }
        emit("]");
    }

    void walk_object(ondemand::value object, std::size_t depth) {
        require_json_depth(depth);
        const std::size_t first = members_.size();
        emit("{");
        std::string_view separator;
        for (const auto member : value_or_fail(object.get_object())) {
            ondemand::field field = value_or_fail(member);
            const char* const raw = field.key().raw();
            const char* end = raw;  // the parser has seen that the key is closed
            while (*end != '"' && *end != '\\') ++end;
            const std::string_view key =
                *end == '"' ? std::string_view(raw, end) : value_or_fail(field.unescaped_key());
            emit(std::exchange(separator, ", "));
            const std::size_t start = out_ != nullptr ? out_->size() : 0;
            *end == '"' ? emit({raw - 1, end + 1}) : emit_string(key);
            emit(": ");
            walk(field.value(), depth);
            if (out_ != nullptr) members_.push_back({key, start, out_->size()});
        }
        put_in_order(std::span(members_).subspan(first));
        members_.resize(first);
        emit("}");
    }

    /// Shorter keys first, and of equal ones only the last.
    void put_in_order(std::span<Member> members) {
        if (std::ranges::adjacent_find(members, std::greater_equal(), &Member::order) == members.end())
            return;
        const std::size_t start = members.front().start;
        const std::pmr::string written(*out_, start, memory_);
        std::ranges::sort(members, {},
                          [](const Member& member) { return std::pair(member.order(), member.start); });
        out_->resize(start);
        for (const Member& member : members) {
            if (&member != &members.back() && member.key == (&member)[1].key) continue;
            out_->append(out_->size() > start ? ", " : "")
                .append(written, member.start - start, member.end - member.start);
        }
    }

    std::pmr::string* out_;
    std::pmr::memory_resource* memory_;
    /// Of the objects that are open.
    std::pmr::vector<Member> members_;
};

/// A parser that grows only after the budget has been charged.
class ChargedParser {
public:
    explicit ChargedParser(Budget& budget) : charge_(budget) {}

    ondemand::parser& fit_for(std::string_view text) {
        constexpr std::size_t kLeastCapacity = 4 * kKiB;
        if (text.size() <= capacity_) return parser_;
        const std::size_t wanted = std::max(text.size() + text.size() / 8, kLeastCapacity);
        charge_.grow((wanted - capacity_) * kParserBytesPerByte);
        if (parser_.allocate(wanted) != simdjson::SUCCESS) throw std::bad_alloc();
        capacity_ = wanted;
        return parser_;
    }

private:
    Reservation charge_;
    ondemand::parser parser_;
    std::size_t capacity_ = 0;
};

std::string_view without_trailing_space(std::string_view token) {
    while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
    return token;
}

/// simdjson checks a number only when it is asked for its value.
[[gnu::noinline]] bool is_json_number(std::string_view token) {
    const auto take_digits = [&] {
        const std::size_t before = token.size();
        while (!token.empty() && is_digit(token[0])) token.remove_prefix(1);
        return token.size() < before;
    };
    take_prefix(token, "-");
    if (!take_prefix(token, "0") && !take_digits()) return false;
    if (take_prefix(token, ".") && !take_digits()) return false;
    if (!take_prefix(token, "e") && !take_prefix(token, "E")) return token.empty();
    take_sign(token);
    return take_digits() && token.empty();
}

/// Without escapes in the object, its keys and strings are parts of its text.
void read_json_member(ondemand::field& field, bool may_have_escapes, JsonSplitter::Member& member) {
    const auto has_escapes = [&](std::string_view text) {
        return may_have_escapes && text.find('\\') != text.npos;
    };
    ondemand::value& value = field.value();
    const std::string_view token = without_trailing_space(value.raw_json_token());
    const char* key_end = token.data();
    while (*--key_end != '"') continue;  // over the colon
    const std::string_view key(field.key().raw(), key_end);
    member.key = has_escapes(key) ? value_or_fail(field.unescaped_key()) : key;
    member.json = token;
    member.text = token;

    const char first = token.empty() ? '\0' : token[0];
    if (first == '"') {
        member.kind = JsonKind::kString;
        member.text =
            has_escapes(token) ? value_or_fail(value.get_string()) : token.substr(1, token.size() - 2);
    } else if (first == '{' || first == '[') {
        member.kind = first == '{' ? JsonKind::kObject : JsonKind::kArray;
        member.text = member.json =
            without_trailing_space(value_or_fail(first == '{' ? value_or_fail(value.get_object()).raw_json()
                                                              : value_or_fail(value.get_array()).raw_json()));
    } else if (((is_digit(first) || first == '-') && is_json_number(token)) || token == "NaN" ||
               token == "Infinity" || token == "-Infinity") {
        member.kind = JsonKind::kNumber;
    } else if (token == "null" || token == "true" || token == "false") {
        member.kind = first == 'n' ? JsonKind::kNull : JsonKind::kBoolean;
    } else {
        fail_json("A value is malformed.");
    }
}

}  // namespace

struct JsonSplitter::State {
    explicit State(Context& context)
        : outer(context.budget()), inner(context.budget()), members(&context), scratch(&context) {}

    ChargedParser outer;
    ChargedParser inner;
    std::pmr::vector<Member> members;
    /// For the lists and copies that ordering a value's keys takes.
    GenerationContext scratch;
};

JsonSplitter::JsonSplitter(Context& context) : state_(std::make_unique<State>(context)) {}

// simdjson's iterators stay in registers only if all of its calls are inlined.
[[gnu::flatten]] std::span<const JsonSplitter::Member> JsonSplitter::split(std::string_view object) {
    static_assert(kPadding >= simdjson::SIMDJSON_PADDING);
    state_->members.clear();
    const bool may_have_escapes = object.find('\\') != object.npos;
    ondemand::document document = value_or_fail(
        state_->outer.fit_for(object).iterate(object.data(), object.size(), object.size() + kPadding));
    for (const auto member : value_or_fail(document.get_object())) {
        ondemand::field field = value_or_fail(member);
        read_json_member(field, may_have_escapes, state_->members.emplace_back());
    }
    if (document.current_location().error() == simdjson::SUCCESS) fail_json("It must be one value.");
    return state_->members;
}

void JsonSplitter::append_jsonb(std::pmr::string& out, const Member& member) {
    if (member.kind < JsonKind::kArray) return engine::append_jsonb(out, member.json);
    JsonWalk(&out, &state_->scratch).walk_container(state_->inner.fit_for(member.json), member.json);
}

void check_json(std::string_view text, std::pmr::memory_resource* memory) {
    JsonWalk(nullptr, memory).walk_text(text);
}

void append_jsonb(std::pmr::string& out, std::string_view text) {
    JsonWalk(&out, out.get_allocator().resource()).walk_text(text);
}

#else

void check_json(std::string_view, std::pmr::memory_resource*) {
    fail(sqlstate::kFeatureNotSupported,
         "reading JSON is not supported: sortie was built without SORTIE_SIMDJSON");
}

void append_jsonb(std::pmr::string&, std::string_view text) { check_json(text, nullptr); }

struct JsonSplitter::State {};

JsonSplitter::JsonSplitter(Context&) { check_json({}, nullptr); }
std::span<const JsonSplitter::Member> JsonSplitter::split(std::string_view) { return {}; }
void JsonSplitter::append_jsonb(std::pmr::string&, const Member&) {}

#endif

JsonSplitter::~JsonSplitter() = default;

}  // namespace sortie::engine
