#include "executor/sort/word_sort.hpp"
#include "executor/sort/plain_sorts.hpp"
#include "types/row_layout.hpp"

#include <array>
#include <bit>
#include <mutex>
#include <utility>
#include <vector>

namespace sortie::engine {
namespace {

constexpr std::size_t kInCacheLimit = 16384;    // the words, their copy and their counts fit in L2
constexpr int kMostPasses = 4;                  // words still bunched after this many are left to quicksort
constexpr std::size_t kLargestShare = 1 << 20;  // bounds the time between checks for an interrupt
constexpr std::size_t kDealBuckets = std::size_t{1} << kDealBits;

/// Maps words onto buckets by the high bits of their distance from the smallest.
struct Spread {
    Word low = ~Word{0};
    Word high = 0;
    int shift = 0;

    void include(std::span<const Word> words) {
        Word smallest = low;
        Word largest = high;
        for (const Word word : words) {
            smallest = std::min(smallest, word);
            largest = std::max(largest, word);
        }
        low = smallest;
        high = largest;
    }
    void divide(int bits) { shift = std::max(static_cast<int>(std::bit_width(high - low)) - bits, 0); }
    std::size_t bucket(Word word) const { return (word - low) >> shift; }
    std::size_t buckets() const { return bucket(high) + 1; }
};

void sort_into(std::span<Word> words, std::span<Word> sorted, const Crew& crew, int passes);

/// Insertion sort, which gives up as soon as the words prove not to be nearly in order.
bool finish_if_nearly_sorted(std::span<Word> words) {
    constexpr std::size_t kFreeMoves = 8;
    // A counting pass costs about as much as moving each word once.
    std::size_t moves = 0;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const Word word = words[i];
        if (words[i - 1] <= word) continue;
        std::size_t place = i;
        for (; place > 0 && words[place - 1] > word; --place) words[place] = words[place - 1];
        words[place] = word;
        if ((moves += i - place) > i + kFreeMoves) return false;
    }
    return true;
}

void sort_bunch(std::span<Word> bunch, Word* scratch, const Crew& crew, int passes) {
    if (finish_if_nearly_sorted(bunch)) return;
    if (passes >= kMostPasses && bunch.size() <= kLargestShare) return quicksort(bunch);
    std::copy(bunch.begin(), bunch.end(), scratch);
    sort_into({scratch, bunch.size()}, bunch, crew, passes);
}

/// Returns whether some bucket is too full for insertion sort.
[[gnu::noinline]] bool place_nearly(std::span<const Word> words, Word* placed, Spread spread) {
    std::array<std::uint16_t, kInCacheLimit> next;
    const std::size_t buckets = spread.buckets();
    std::fill_n(next.begin(), buckets, 0);
    for (const Word word : words) ++next[spread.bucket(word)];
    unsigned start = 0;
    unsigned fullest = 0;
    for (std::size_t i = 0; i < buckets; ++i) {
        fullest = std::max<unsigned>(fullest, next[i]);
        start += std::exchange(next[i], static_cast<std::uint16_t>(start));
    }
    for (const Word word : words) placed[next[spread.bucket(word)]++] = word;
    return fullest > kInsertionLimit;
}

void sort_in_cache(std::span<Word> words, std::span<Word> sorted, const Crew& crew, int passes) {
    Spread spread;
    spread.include(words);
    spread.divide(static_cast<int>(std::bit_width(words.size() - 1)));
    if (place_nearly(words, sorted.data(), spread)) {
        for (std::size_t begin = 0; begin + kInsertionLimit < sorted.size(); ++begin) {
            const std::size_t bucket = spread.bucket(sorted[begin]);
            std::size_t end = begin + kInsertionLimit;
            if (spread.bucket(sorted[end]) != bucket) continue;
            while (end < sorted.size() && spread.bucket(sorted[end]) == bucket) ++end;
            sort_bunch(sorted.subspan(begin, end - begin), words.data(), crew, passes + 1);
            begin = end - 1;
        }
    }
    insert_each(sorted, sorted.data());
}

using BucketCounts = std::array<std::size_t, kDealBuckets>;

/// Cuts the pieces so that each thread has some.
std::vector<std::span<Word>> shares_of(std::span<const std::span<Word>> pieces, std::size_t total,
                                       const Crew& crew) {
    const std::size_t share_size = std::min(total / crew.threads + 1, kLargestShare);
    std::vector<std::span<Word>> shares;
    for (const std::span<Word> piece : pieces) {
        for (std::size_t at = 0; at < piece.size(); at += share_size) {
            shares.push_back(piece.subspan(at, std::min(share_size, piece.size() - at)));
        }
    }
    return shares;
}

Spread spread_of(std::span<const std::span<Word>> shares, const Crew& crew) {
    Spread spread;
    std::mutex mutex;
    crew.for_each(shares.size(), [&](std::size_t share) {
        Spread own;
        own.include(shares[share]);
        const std::lock_guard lock(mutex);
        spread.include(std::array{own.low, own.high});
    });
    return spread;
}

/// Deals load(word) for each word into `dealt`, keeping their order within a bucket. Returns where each
/// bucket ends.
template <class Load>
std::vector<std::size_t> deal(std::span<const std::span<Word>> shares, Spread spread, Word* dealt,
                              const Crew& crew, Load load) {
    std::vector<BucketCounts> next(shares.size());
    crew.for_each(shares.size(), [&, spread](std::size_t share) {
        const Spread local = spread;
        for (auto& counts = next[share]; const Word word : shares[share]) ++counts[local.bucket(word)];
    });
    std::vector<std::size_t> ends(spread.buckets());
    std::size_t start = 0;
    for (std::size_t bucket = 0; bucket < ends.size(); ++bucket) {
        for (BucketCounts& counts : next) start += std::exchange(counts[bucket], start);
        ends[bucket] = start;
    }

    crew.for_each(shares.size(), [&, spread](std::size_t share) {
        const Spread local = spread;
        for (auto& places = next[share]; const Word& word : shares[share]) {
            Word* place = dealt + places[local.bucket(word)]++;
            *place = load(word);
            __builtin_prefetch(place + 8, 1);
        }
    });
    return ends;
}

void sort_dealing(std::span<const std::span<Word>> pieces, std::span<Word> sorted, const Crew& all,
                  int passes) {
    const Crew crew = all.for_rows(sorted.size());
    const std::vector<std::size_t> ends = deal_words(pieces, sorted, crew);
    const auto bucket = [&](std::size_t i) {
        return sorted.first(ends[i]).subspan(i == 0 ? 0 : ends[i - 1]);
    };

    // The pieces are now free. Each thread reuses one part as scratch, which so stays in its cache.
    const std::span<Word> scratch = *std::ranges::max_element(pieces, {}, &std::span<Word>::size);
    const std::size_t part = scratch.size() / crew.threads;
    std::atomic<std::size_t> next = 0;
    crew.for_each(crew.threads, [&](std::size_t thread) {
        for (std::size_t i = next++; i < ends.size(); i = next++) {
            crew.interrupt.check();
            if (bucket(i).size() <= part)
                sort_bunch(bucket(i), &scratch[thread * part], crew.alone(), passes + 1);
        }
    });
    for (std::size_t i = 0; i < ends.size(); ++i) {
        const std::span<Word> large = bucket(i);
        if (large.size() <= part || std::ranges::is_sorted(large)) continue;
        if (large.size() <= kLargestShare && (large.size() <= kInCacheLimit || passes >= kMostPasses)) {
            quicksort(large);
            continue;
        }
        std::vector<std::span<Word>> moved;
        for (std::size_t at = 0; at < large.size(); at += moved.back().size()) {
            const std::span<Word> piece = pieces[moved.size()];
            moved.push_back(piece.first(std::min(piece.size(), large.size() - at)));
            std::copy_n(&large[at], moved.back().size(), piece.begin());
        }
        sort_dealing(moved, large, crew, passes + 1);
    }
}

void sort_into(std::span<Word> words, std::span<Word> sorted, const Crew& crew, int passes) {
    if (words.size() <= kInsertionLimit) return insert_each(words, sorted.data());
    if (words.size() <= kInCacheLimit) return sort_in_cache(words, sorted, crew, passes);
    sort_dealing({&words, 1}, sorted, crew, passes);
}

}  // namespace

void sort_words(std::span<Word> words, std::span<Word> sorted, const Crew& crew) {
    sort_into(words, sorted, crew, 0);
}

void sort_words(std::span<const std::span<Word>> pieces, std::span<Word> sorted, const Crew& crew) {
    if (pieces.size() == 1) return sort_into(pieces[0], sorted, crew, 0);
    if (!sorted.empty()) sort_dealing(pieces, sorted, crew, 0);
}

std::vector<std::size_t> deal_words(std::span<const std::span<Word>> pieces, std::span<Word> dealt,
                                    const Crew& all) {
    const Crew crew = all.for_rows(dealt.size());
    const std::vector<std::span<Word>> shares = shares_of(pieces, dealt.size(), crew);
    Spread spread = spread_of(shares, crew);
    spread.divide(std::min(kDealBits, static_cast<int>(std::bit_width(dealt.size() / 1024)) + 1));
    return deal(shares, spread, dealt.data(), crew, std::identity());
}

void deal_by_high_bits(std::span<Word> words, int bits, const void* loads, Word* dealt, const Crew& crew) {
    const auto load_of = [loads, first = words.data()](const Word& word) {
        return load<Word>(static_cast<const std::byte*>(loads) +
                          (&word - first) * std::ptrdiff_t{sizeof(Word)});
    };
    deal(shares_of({&words, 1}, words.size(), crew), {0, ~Word{0}, 64 - bits}, dealt, crew, load_of);
}

}  // namespace sortie::engine
