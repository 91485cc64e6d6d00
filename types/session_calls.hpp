#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sortie::engine {

/// What functions can ask of the session that runs them. A name is as SQL would spell it:
/// 'public."Order_id_seq"'.
class SessionCalls {
public:
    virtual std::int64_t next_value(std::string_view sequence) = 0;
    virtual void set_value(std::string_view sequence, std::int64_t value, bool is_used) = 0;
    /// What this session last took from that sequence, or with no name from any.
    virtual std::int64_t current_value(std::optional<std::string_view> sequence) = 0;
    /// Its last value, and whether that has been given.
    virtual std::pair<std::int64_t, bool> state_of(std::string_view sequence) = 0;
    virtual std::optional<std::string> sequence_of(std::string_view table, std::string_view column) = 0;

    virtual std::string setting(std::string_view name) = 0;
    /// No value means RESET.
    virtual void change_setting(std::string_view name, std::optional<std::string> value, bool is_local) = 0;

protected:
    ~SessionCalls() = default;
};

}  // namespace sortie::engine
