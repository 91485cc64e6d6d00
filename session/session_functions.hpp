#pragma once

#include <map>

#include "storage/catalog/catalog.hpp"
#include "types/session_calls.hpp"

namespace sortie::engine {

class Session;

/// Answers nextval() and its kin. A sequence moves inside the transaction, so a value that was rolled back
/// may be given again.
class SessionFunctions final : public SessionCalls {
public:
    explicit SessionFunctions(Session& session) : session_(session) {}

    std::int64_t next_value(std::string_view sequence) override;
    void set_value(std::string_view sequence, std::int64_t value, bool is_used) override;
    std::int64_t current_value(std::optional<std::string_view> sequence) override;
    std::pair<std::int64_t, bool> state_of(std::string_view sequence) override;
    std::optional<std::string> sequence_of(std::string_view table, std::string_view column) override;
    std::string setting(std::string_view name) override;
    void change_setting(std::string_view name, std::optional<std::string> value, bool is_local) override;

    /// DISCARD SEQUENCES.
    void forget_values() {
        current_.clear();
        last_.reset();
    }

private:
    using Key = std::pair<bool, std::string>;
    /// The last that was named, which is nearly always the next too.
    struct Found {
        std::string written;
        std::pair<std::uint64_t, std::uint64_t> versions;
        Sequence sequence;
        bool is_temporary;
    };

    const Found& find(std::string_view written);

    Session& session_;
    std::optional<Found> found_;
    std::map<Key, std::int64_t> current_;
    std::optional<std::int64_t> last_;
};

}  // namespace sortie::engine
