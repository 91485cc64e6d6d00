#include "executor/sort/word_sort.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <random>

#include "executor/sort/word_select.hpp"
#include "tests/support/catch.hpp"

using namespace sortie::engine;

namespace {

constexpr int kWordShapes = 10;

std::vector<Word> words_shaped(int shape, std::size_t count, std::mt19937_64& random) {
    std::vector<Word> words(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Word any = random();
        const std::array<Word, kWordShapes> shapes{
            any,
            any % 3,
            i,
            ~i,
            i + any % 4,  // nearly in order
            any % 300 == 0 ? any % count : i,
            any >> (any % 64),                            // bunched at every scale
            any % 50 == 0 ? any : any % 1000,             // outliers stretch the range
            any % 2 == 0 ? ~Word{0} - any % 4 : any % 4,  // the extremes
            Word{1} << (any % 64) | (any >> 60),
        };
        words[i] = shapes[static_cast<std::size_t>(shape)];
    }
    return words;
}

}  // namespace

TEST_CASE("words sort on every instruction set, from any number of pieces and threads", "[concurrent]") {
    WorkerPool pool;
    const Interrupt interrupt;
    std::mt19937_64 random(1);
    for (int shape = 0; shape < kWordShapes; ++shape) {
        for (const std::size_t count : {0U, 1U, 24U, 25U, 300U, 16384U, 16385U, 70000U}) {
            const std::vector<Word> input = words_shaped(shape, count, random);
            std::vector<Word> expected = input;
            std::ranges::sort(expected);
            for (auto targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
                hwy::SetSupportedTargetsForTest(targets & -targets);
                std::vector<Word> words = input;
                std::vector<Word> sorted(count);
                const std::size_t cut = random() % 2 == 0 ? count : random() % (count + 1);
                const std::array pieces{std::span(words).first(cut), std::span(words).subspan(cut)};
                sort_words(std::span(pieces).first(cut == count ? 1 : 2), sorted,
                           {pool, interrupt, 1 + random() % 3});
                CAPTURE(shape, count, cut, hwy::TargetName(targets & -targets));
                REQUIRE((sorted == expected));
            }
            hwy::SetSupportedTargetsForTest(0);
        }
    }
}

TEST_CASE("selection puts at each wanted rank what a sort would") {
    const Interrupt interrupt;
    std::mt19937_64 random(2);
    for (int round = 0; round < 200; ++round) {
        std::vector<Word> words = words_shaped(round % kWordShapes, 1 + random() % 3000, random);
        std::vector<Word> expected = words;
        std::ranges::sort(expected);
        std::vector<std::size_t> ranks(1 + random() % 5);
        for (std::size_t& rank : ranks) rank = random() % words.size();
        std::ranges::sort(ranks);
        ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
        select_words(words, ranks, interrupt);
        for (const std::size_t rank : ranks) REQUIRE(words[rank] == expected[rank]);
    }
}
