#pragma once

#include <string>
#include <vector>

#include "memory/budget.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// The files that some paths name.
struct FileList {
    /// A path that exists, or has none of * ? [, stands for itself. Any other is a glob, whose matches are
    /// taken in the order of their bytes; ** stands for any number of folders. Throws 58P01 if one matches
    /// nothing.
    FileList(const std::vector<std::string>& patterns, Budget& budget, const Interrupt& interrupt);

    std::vector<std::string> paths;
    bool has_glob = false;
    Reservation memory;
};

}  // namespace sortie::engine
