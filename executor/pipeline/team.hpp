#pragma once

#include <boost/container/small_vector.hpp>

#include "executor/pipeline/stage.hpp"

namespace sortie::engine {

/// The lanes of one wave.
class Team {
public:
    Team(Stage& stage, std::size_t workers, Environment& environment) {
        if (workers > 1) environments_.reserve(workers);
        if (workers > 1 && environment.was_divided != nullptr) *environment.was_divided = true;
        while (lanes_.size() < workers) {
            Environment& own = workers == 1 ? environment : environments_.emplace_back(environment);
            own.copies *= workers;
            lanes_.push_back(stage.open({own, workers}));
        }
    }

    std::size_t size() const { return lanes_.size(); }
    Lane& operator[](std::size_t worker) { return lanes_[worker]; }
    bool has_subquery_to_settle() const { return size() > 1 && environments_[0].has_subquery_to_settle; }

private:
    std::vector<Environment> environments_;
    boost::container::small_vector<Lane, 2> lanes_;
};

}  // namespace sortie::engine
