#pragma once

#include <type_traits>
#include <utility>

namespace sortie::engine {

/// Gives a variable another value while it lives.
template <class T>
class Override {
public:
    Override(T& variable, std::type_identity_t<T> value)
        : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    Override(const Override&) = delete;
    ~Override() { variable_ = std::move(saved_); }

private:
    T& variable_;
    T saved_;
};

}  // namespace sortie::engine
