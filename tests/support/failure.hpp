#pragma once

#include <sortie/sortie.hpp>

namespace sortie::testing {

/// What the work throws. If it succeeds, an Error with the state "none".
template <class Work>
Error error_of(const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        return error;
    }
    return {"none", "it succeeded"};
}

inline std::string state_of(Connection& connection, const std::string& sql) {
    return error_of([&] { connection.execute(sql); }).sqlstate();
}

inline bool mentions(const Error& error, std::string_view text) {
    return std::string_view(error.what()).find(text) != std::string_view::npos;
}

}  // namespace sortie::testing

#define STATE_OF(expression) ::sortie::testing::error_of([&] { (void)(expression); }).sqlstate()
