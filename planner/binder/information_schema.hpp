#pragma once

#include "planner/binder/binder.hpp"

namespace sortie::engine {

/// One of the standard's views of the catalog, as it is now. Throws 0A000 for one that we lack.
std::shared_ptr<const RowSource> list_information(const syntax::Name& view,
                                                  const BindEnvironment& environment);

}  // namespace sortie::engine
