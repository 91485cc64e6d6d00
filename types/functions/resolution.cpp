#include "types/functions/resolution.hpp"

#include "types/ascii.hpp"
#include "types/functions/casts.hpp"

namespace sortie::engine {
namespace {

using OverloadList = std::vector<const Overload*>;

OverloadList sorted_by_name(std::initializer_list<std::span<const Overload>> tables, OverloadList list = {}) {
    for (const std::span<const Overload> table : tables) {
        for (const Overload& entry : table) list.push_back(&entry);
    }
    std::ranges::sort(list, {}, [](const Overload* entry) { return entry->function.name; });
    return list;
}

const OverloadList& overloads_by_name(Releases releases = Releases::kAll) {
    static const OverloadList first =
        sorted_by_name({arithmetic_overloads(), array_overloads(), bytea_overloads(), conditional_overloads(),
                        date_field_overloads(), datetime_overloads(), formatting_overloads(),
                        maths_overloads(), pattern_overloads(), text_overloads(), to_char_overloads()});
    static const OverloadList all = sorted_by_name(
        {array_editing_overloads(), from_char_overloads(), json_access_overloads(), json_building_overloads(),
         json_editing_overloads(), more_maths_overloads(), bit_overloads(), number_pattern_overloads(),
         regex_overloads(), session_overloads(), time_of_day_overloads(), uuid_overloads(), zone_overloads()},
        first);
    return releases == Releases::kFirst ? first : all;
}

/// The type that an undecided choice within this type's category falls to. It names the category too.
Type preferred_type(Type type) {
    if (type.is_array) return kAnyArray;
    if (type.category() == TypeCategory::kAlone) return type.id;
    Type highest = type.id;
    for (const TypeTraits& other : kTypeTable) {
        if (other.category == type.category() && ranks_below(highest, other.id)) highest = other.id;
    }
    return highest;
}

struct Candidate {
    std::size_t index;
    /// For each argument: as declared, and with kAnyElement worked out.
    std::vector<Type> declared;
    std::vector<Type> actual;
    Type result;
};

std::optional<Candidate> match(const Signature& signature, std::size_t index,
                               std::span<const Type> arguments) {
    const std::size_t count = signature.parameters.size();
    if (signature.variadic ? arguments.size() < count : arguments.size() != count) return {};
    const bool is_free = signature.variadic && signature.result.id != TypeId::kUnknown;
    Candidate candidate{index};
    Type element;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Type parameter = candidate.declared.emplace_back(signature.parameters[std::min(i, count - 1)]);
        if (arguments[i].id == TypeId::kUnknown) continue;
        if (parameter.id != TypeId::kUnknown) {
            if (!can_cast(arguments[i], parameter, Coercion::kImplicit)) return {};
        } else if (!is_free) {
            const auto common = common_type(element, element_of(arguments[i]));
            if (!common || parameter.is_array != arguments[i].is_array) return {};
            element = without_modifiers(*common);
        }
    }
    const auto concrete = [](Type declared, Type known) {
        if (declared.id != TypeId::kUnknown) return declared;
        if (known.id == TypeId::kUnknown) known = TypeId::kText;
        return declared.is_array ? array_of(known) : known;
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        candidate.actual.push_back(concrete(candidate.declared[i], is_free ? arguments[i] : element));
    }
    candidate.result = concrete(signature.result, element);
    return candidate;
}

/// Keeps the candidates for which `holds(parameter, i)` is true of the most arguments.
template <class Holds>
void keep_best(std::vector<Candidate>& candidates, Holds holds) {
    const auto score = [&](const Candidate& candidate) {
        int count = 0;
        for (std::size_t i = 0; i < candidate.declared.size(); ++i) count += holds(candidate.declared[i], i);
        return count;
    };
    int best = 0;
    for (const Candidate& candidate : candidates) best = std::max(best, score(candidate));
    std::erase_if(candidates, [&](const Candidate& candidate) { return score(candidate) < best; });
}

/// An untyped literal is taken as text if it can be, or else as the only category on offer.
void narrow_by_unknown(std::vector<Candidate>& candidates, std::size_t position) {
    keep_best(candidates,
              [&](Type parameter, std::size_t i) { return i == position && parameter.is(TypeId::kText); });
    const Type preferred = preferred_type(candidates.front().declared[position]);
    for (const Candidate& candidate : candidates) {
        if (preferred_type(candidate.declared[position]) != preferred) return;
    }
    keep_best(candidates,
              [&](Type parameter, std::size_t i) { return i == position && parameter == preferred; });
}

void narrow_candidates(std::vector<Candidate>& candidates, std::vector<Type> arguments, bool is_operator) {
    const auto is_known = [](Type type) { return type.id != TypeId::kUnknown; };
    const auto known = std::ranges::find_if(arguments, is_known);
    std::vector<Type> assumed = arguments;
    if (known != arguments.end()) std::ranges::replace(assumed, Type(), *known);
    for (Candidate& candidate : candidates) {
        const bool is_exact = is_operator ? candidate.actual == assumed : candidate.declared == arguments;
        if (is_exact && known != arguments.end()) {
            candidates = {std::move(candidate)};
            return;
        }
    }
    keep_best(candidates, [&](Type parameter, std::size_t i) {
        return is_known(parameter) && parameter == arguments[i];
    });
    keep_best(candidates, [&](Type parameter, std::size_t i) {
        return is_known(parameter) &&
               (parameter == arguments[i] || parameter == preferred_type(arguments[i]));
    });
    for (std::size_t i = 0; i < arguments.size() && candidates.size() > 1; ++i) {
        if (!is_known(arguments[i])) narrow_by_unknown(candidates, i);
    }
    keep_best(candidates, [&](Type parameter, std::size_t i) {
        return can_cast(assumed[i], parameter, Coercion::kImplicit);
    });
    // Where an element or an array would do, an untyped literal is an element.
    keep_best(candidates, [&](Type parameter, std::size_t i) {
        return !is_known(arguments[i]) && parameter == kAnyElement;
    });
}

}  // namespace

std::vector<const Overload*> find_overloads(std::string_view name, Releases releases) {
    const auto found = std::ranges::equal_range(overloads_by_name(releases), name, {},
                                                [](const Overload* entry) { return entry->function.name; });
    return {found.begin(), found.end()};
}

std::vector<std::string_view> builtin_function_names() {
    std::vector<std::string_view> names;
    for (const Overload* entry : overloads_by_name()) {
        if (entry->function.name[0] == to_lower(entry->function.name[0]))
            names.push_back(entry->function.name);
    }
    return names;
}

Resolution resolve(std::span<const Signature> candidates, std::span<const Type> arguments, bool is_operator) {
    std::vector<Type> plain(arguments.begin(), arguments.end());
    for (Type& type : plain) type = without_modifiers(type);
    std::vector<Candidate> fitting;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (auto candidate = match(candidates[i], i, plain)) fitting.push_back(std::move(*candidate));
    }
    if (fitting.size() > 1) narrow_candidates(fitting, std::move(plain), is_operator);
    if (fitting.size() != 1) return {fitting.size()};
    return {1, fitting[0].index, std::move(fitting[0].actual), fitting[0].result};
}

}  // namespace sortie::engine
