#pragma once

#include <map>
#include <string_view>

#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// The schema as one snapshot sees it. A writer changes a copy. Tables, views and indexes share
/// one space of names.
class Catalog {
public:
    std::map<std::string, std::shared_ptr<const Table>, std::less<>> tables;
    std::map<std::string, std::shared_ptr<const View>, std::less<>> views;

    /// These return null if there is none.
    std::shared_ptr<const Table> find_table(std::string_view name) const;
    std::shared_ptr<const View> find_view(std::string_view name) const;
    std::shared_ptr<const Table> find_table_of_index(std::string_view index) const;

    bool has_name(std::string_view name) const;
};

}  // namespace sortie::engine
