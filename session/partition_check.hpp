#pragma once

#include "session/session.hpp"

namespace sortie::engine {

/// See Connection::require_partitionable.
void check_partitioning(std::string_view sql, std::string_view source, std::span<const std::string> keys,
                        Session& session);

}  // namespace sortie::engine
