#pragma once

#include "planner/binder/relation.hpp"

namespace sortie::engine {

/// FROM 'file.csv' and read_csv. Reads a sample of the file, to learn its columns.
FromTable scan_csv(const syntax::TableFunction& function, const syntax::Alias& alias,
                   const BindEnvironment& environment, Query& query);

}  // namespace sortie::engine
