#pragma once

#include <string>

#include "types/functions/overload.hpp"

namespace sortie::engine {

/// The name of a zone is nearly always the same for every row, so its meaning is remembered.
class ZoneArgument {
public:
    const TimeZone& operator()(Text name) {
        if (name != name_) {
            zone_ = TimeZone::named(name);
            name_ = name;
        }
        return zone_;
    }

private:
    std::string name_ = "UTC";
    TimeZone zone_;
};

}  // namespace sortie::engine
