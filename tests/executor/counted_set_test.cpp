#include "executor/window/counted_set.hpp"

#include <random>
#include <set>

#include "tests/support/catch.hpp"

using namespace sortie::engine;

TEST_CASE("a counted set agrees with a plain one") {
    Budget budget(kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    CountedSet set(context);
    std::mt19937_64 random(1);
    for (const std::size_t size : {1U, 64U, 65U, 700U, 20000U}) {
        set.reset(size);
        std::set<std::size_t> model;
        std::size_t index = 0;
        for (int step = 0; step < 600; ++step) {
            const std::size_t number = random() % size;
            model.insert(number).second ? set.insert(number) : (model.erase(number), set.erase(number));
            REQUIRE(set.count() == model.size());
            if (model.empty()) continue;
            index = (step % 9 == 0 ? random() : index + model.size() * 2 + random() % 5 - 2) % model.size();
            REQUIRE(set.nth(index) == *std::next(model.begin(), static_cast<std::ptrdiff_t>(index)));

            const std::size_t from = random() % size;
            const auto later = model.lower_bound(from);
            REQUIRE(set.count_below(from) == static_cast<std::size_t>(std::distance(model.begin(), later)));
            REQUIRE(set.next(from, SIZE_MAX) == (later == model.end() ? SIZE_MAX : *later));
            if (*model.begin() <= from) REQUIRE(set.previous(from) == *std::prev(model.upper_bound(from)));
        }
    }
}
