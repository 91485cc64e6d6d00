#pragma once

#include <boost/container/static_vector.hpp>
#include <memory>

namespace sortie::engine {

/// A plan that runs for each row is built again each time. Its nodes may leave here what is dear to set up.
class Spares {
public:
    Spares() = default;
    /// Another worker starts with none.
    Spares(const Spares& /*others*/) {}

    /// Null if the node has left nothing. It is the same `Part` that it left.
    template <class Part>
    std::shared_ptr<Part> take(const void* node) {
        for (auto& [owner, part] : parts_) {
            if (owner == node) return std::static_pointer_cast<Part>(std::move(part));
        }
        return nullptr;
    }

    void leave(const void* node, std::shared_ptr<void> part) noexcept {
        for (auto& [owner, place] : parts_) {
            if (owner == node) return place.swap(part);
        }
        if (parts_.size() < kMost) parts_.emplace_back(node, std::move(part));
    }

private:
    static constexpr std::size_t kMost = 4;  // each may keep a few pages pinned

    boost::container::static_vector<std::pair<const void*, std::shared_ptr<void>>, kMost> parts_;
};

}  // namespace sortie::engine
