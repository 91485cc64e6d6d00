#pragma once

// How a state is written into a row, when its group leaves a hash table, and merged into another from there.
// Where few rows share a group every row is saved so, and the usual states have a short form for that reason.

#include "executor/aggregate/aggregate_states.hpp"
#include "executor/aggregate/decimal_sum.hpp"
#include "executor/aggregate/pair_states.hpp"

namespace sortie::engine::states {

template <class T>
void put(std::byte*& target, T value) {
    store(std::exchange(target, target + sizeof value), value);
}

template <class T>
T get(const std::byte*& source) {
    return load<T>(std::exchange(source, source + sizeof(T)));
}

inline void put_text(std::byte*& target, std::optional<std::string_view> text) {
    put(target, text ? static_cast<std::int32_t>(text->size()) : -1);
    if (text) target += text->copy(reinterpret_cast<char*>(target), text->size());
}

inline std::optional<std::string_view> get_text(const std::byte*& source) {
    const auto size = get<std::int32_t>(source);
    if (size < 0) return {};
    return std::string_view(reinterpret_cast<const char*>(std::exchange(source, source + size)),
                            static_cast<std::size_t>(size));
}

/// Those that cannot be combined are never hashed.
template <class State>
struct Saved {
    static std::size_t size(const State&) { return 0; }
    static void write(const State&, std::byte*&) { assert(false && "this aggregate cannot be saved"); }
    static void merge(State&, const std::byte*&, Signature) {}
};

/// In place of a small count: the whole state follows.
inline constexpr std::uint8_t kLongForm = 255;

/// A state that can be told as a small count and one word.
template <class State>
concept HasShortForm = requires(const State& state) { state.is_short(); };

template <class State>
    requires(std::is_trivially_copyable_v<State> && requires { &State::combine; })
struct Saved<State> {
    static std::size_t size([[maybe_unused]] const State& state) {
        if constexpr (HasShortForm<State>)
            return 1 + (is_short(state) ? sizeof(state.short_form()) * !kIsCount : sizeof(State));
        return sizeof(State);
    }

    static void write(const State& state, std::byte*& target) {
        if constexpr (HasShortForm<State>) {
            put(target, is_short(state) ? static_cast<std::uint8_t>(state.count) : kLongForm);
            if (is_short(state)) return kIsCount ? void() : put(target, state.short_form());
        }
        put(target, state);
    }

    static void merge(State& state, const std::byte*& source, Signature call) {
        if constexpr (HasShortForm<State>) {
            if (const auto count = get<std::uint8_t>(source); count != kLongForm) {
                using Form = decltype(state.short_form());
                return state.add_short(count, kIsCount ? Form{} : get<Form>(source));
            }
        }
        alignas(State) std::array<std::byte, sizeof(State)> later = get<decltype(later)>(source);
        state.combine(*reinterpret_cast<const State*>(later.data()), call);
    }

private:
    static constexpr bool kIsCount = std::is_same_v<State, Count>;
    static bool is_short(const State& state) { return state.count < kLongForm && state.is_short(); }
};

/// min, max and any_value of texts: the text is all there is to them.
template <class State>
    requires(!std::is_trivially_copyable_v<State> && requires { &State::combine; })
struct Saved<State> {
    static std::size_t size(const State& state) {
        return sizeof(std::int32_t) + state.result({}).value_or("").size();
    }

    static void write(const State& state, std::byte*& target) { put_text(target, state.result({})); }

    static void merge(State& state, const std::byte*& source, Signature call) {
        if (const std::optional<std::string_view> text = get_text(source)) state.add(*text, call);
    }
};

template <>
struct Saved<DecimalSum> {
    static std::size_t size(const DecimalSum& state) {
        return 1 + (is_short(state) ? sizeof(NarrowNumeric) : sizeof(std::uint64_t) + sizeof(NumericSum));
    }

    static void write(const DecimalSum& state, std::byte*& target) {
        put(target, is_short(state) ? static_cast<std::uint8_t>(state.count()) : kLongForm);
        if (is_short(state)) return put(target, state.word());
        put(target, state.count());
        put(target, state.total());
    }

    static void merge(DecimalSum& state, const std::byte*& source, Signature) {
        if (const auto count = get<std::uint8_t>(source); count != kLongForm) {
            if (const auto word = get<NarrowNumeric>(source); count > 0) state.add_total(count, word);
            return;
        }
        const auto count = get<std::uint64_t>(source);
        state.add_total(count, get<NumericSum>(source));
    }

private:
    static bool is_short(const DecimalSum& state) { return state.count() < kLongForm && state.is_narrow(); }
};

template <>
struct Saved<AtExtreme> {
    static std::size_t size(const AtExtreme& state) {
        return 2 * sizeof(std::int32_t) + state.key.size() + state.value.size();
    }

    static void write(const AtExtreme& state, std::byte*& target) {
        put_text(target, state.found ? std::optional<std::string_view>(state.key) : std::nullopt);
        put_text(target, state.value);
    }

    static void merge(AtExtreme& state, const std::byte*& source, Signature call) {
        const std::optional<std::string_view> key = get_text(source);
        const std::optional<std::string_view> value = get_text(source);
        if (key) state.add(*key, *value, call);
    }
};

}  // namespace sortie::engine::states
