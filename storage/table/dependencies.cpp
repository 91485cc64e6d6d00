#include "storage/table/dependencies.hpp"

#include <xxhash.h>

#include "memory/array.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostRowsTested = 2000;
constexpr std::size_t kFewestRepeats = 200;  // so many do not all agree by chance

/// Values of the forms that seldom determine or follow anything are all different here.
std::uint64_t identity_of(const Field& field, RowPointer row) {
    if (field.is_null(row)) return 0;
    std::uint64_t identity = 0;
    field.with_reader([&](auto read) {
        const auto value = read(row);
        if constexpr (std::is_same_v<decltype(value), const std::string_view>) {
            identity = XXH3_64bits(value.data(), value.size());
        } else if constexpr (std::is_integral_v<decltype(value)>) {
            identity = XXH3_64bits(&value, sizeof value);
        } else {
            identity = std::bit_cast<std::uintptr_t>(row);
        }
    });
    return identity;
}

struct Repeat {
    RowPointer row;
    /// The first row that has its value.
    RowPointer model;
};

Array<Repeat> find_repeats(const Field& field, std::span<const RowPointer> sample, Context& context) {
    struct Slot {
        std::uint64_t identity;
        RowPointer row;
    };
    Array<Repeat> repeats(context);
    Array<Slot> slots(context);
    slots.assign(2 * std::bit_ceil(std::min(sample.size(), kMostRowsTested)), {});
    // From all over the sample, since a stretch of a table may be of one kind.
    for (std::size_t i = 0; i < sample.size(); i += sample.size() / kMostRowsTested + 1) {
        const std::uint64_t identity = identity_of(field, sample[i]);
        std::size_t at = identity % slots.size();
        while (slots[at].row != nullptr && slots[at].identity != identity) at = (at + 1) % slots.size();
        if (slots[at].row != nullptr) repeats.push_back({sample[i], slots[at].row});
        if (slots[at].row == nullptr) slots[at] = {identity, sample[i]};
    }
    return repeats;
}

}  // namespace

std::vector<std::uint64_t> find_determinants(const RowLayout& layout, std::span<const RowPointer> sample,
                                             Context& context) {
    std::vector<std::uint64_t> determinants(layout.fields().size());
    if (sample.size() <= kFewestRepeats) return determinants;
    const auto fields = std::span(layout.fields()).first(std::min(determinants.size(), kMostDeterminants));
    for (const Field& first : fields) {
        if (first.type.form() != Form::kInt && first.type.form() != Form::kBytes) continue;
        const Array<Repeat> repeats = find_repeats(first, sample, context);
        for (const Field& field : fields) {
            const auto agrees = [&](Repeat pair) {
                return identity_of(field, pair.row) == identity_of(field, pair.model);
            };
            if (&field != &first && repeats.size() >= kFewestRepeats && std::ranges::all_of(repeats, agrees))
                determinants[field.index] |= std::uint64_t{1} << first.index;
        }
    }
    return determinants;
}

}  // namespace sortie::engine
