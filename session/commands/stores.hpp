#pragma once

#include <functional>

#include "storage/catalog/catalog.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Where a change to the schema goes: the database, and the session's temporary objects, which may read it.
struct Stores {
    /// Starts writing to that one if need be.
    std::function<WriteTransaction&(bool is_temporary)> writer;
    /// As it is now.
    std::function<Catalog(bool is_temporary)> catalog;
};

}  // namespace sortie::engine
