// Folders named key=value, as Hive, Spark and pyarrow write them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "types/type.hpp"

namespace sortie::engine {

struct FolderKey {
    std::string name;
    /// Absent for NULL.
    std::optional<std::string> value;

    /// bigint or date if the value is written as we print one, and otherwise text. kUnknown for NULL.
    Type type() const;
};

/// Those of the folders that a file is in, outermost first.
std::vector<FolderKey> folder_keys_of(std::string_view path);
/// One that reads back as the key, whatever its characters.
std::string folder_name_for(const FolderKey& key);

}  // namespace sortie::engine
