#include "storage/table/distinct_sketch.hpp"

#include <xxhash.h>

#include <cmath>

#include "storage/table/table_scan.hpp"

namespace sortie::engine {
namespace {

class DistinctSketch {
public:
    void add(std::string_view text) { add_hash(XXH3_64bits(text.data(), text.size())); }
    void add(std::int64_t value) {
        constexpr std::uint64_t kSpreader = 0x9e3779b97f4a7c15;
        std::uint64_t hash = static_cast<std::uint64_t>(value) * kSpreader;
        hash = (hash ^ hash >> 32) * kSpreader;
        add_hash((hash ^ hash >> 29) * kSpreader);
    }

    double count() const {
        constexpr double kBias = 0.7213;
        constexpr double kRegisters = 1 << kRegisterBits;
        double sum = 0;
        for (const std::uint8_t rank : ranks_) sum += std::ldexp(1, -rank);
        const double raw = kBias * kRegisters * kRegisters / sum;
        // While many registers are unused, their number says more.
        const auto unused = static_cast<double>(std::ranges::count(ranks_, 0));
        return raw < 2.5 * kRegisters && unused > 0 ? kRegisters * std::log(kRegisters / unused) : raw;
    }

private:
    static constexpr int kRegisterBits = 12;

    /// One hash in 2^n starts with n zeros, so the longest such run tells how many there were.
    void add_hash(std::uint64_t hash) {
        std::uint8_t& rank = ranks_[hash >> (64 - kRegisterBits)];
        rank = std::max(rank, static_cast<std::uint8_t>(std::countl_zero(hash << kRegisterBits | 1) + 1));
    }

    std::array<std::uint8_t, 1 << kRegisterBits> ranks_{};
};

}  // namespace

double count_distinct(const Snapshot& snapshot, const Table& table, const Field& field, Context& context,
                      const Interrupt& interrupt) {
    constexpr std::size_t kPagesAtOnce = 64;
    DistinctSketch sketch;
    Vector values(field.type, context);
    const auto add_all = [&](const auto* all) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!values.is_null(i)) sketch.add(all[i]);
        }
    };
    TableScan scan(snapshot, table, context, false, WantedFields(std::array{std::size_t{field.index}}));
    for (TableMorsels morsels(snapshot, table, kPagesAtOnce, kMostVectors);
         const std::optional<TableMorsel> morsel = morsels.take();) {
        interrupt.check();
        scan.seek(*morsel);
        for (ScannedRows scanned; (scanned = scan.next()).size() > 0;) {
            scanned.columns != nullptr ? scanned.columns->read(field.index, scanned.positions, values)
                                       : field.decode(scanned.rows, values);
            field.type.form() == Form::kInt ? add_all(values.data<std::int64_t>())
                                            : add_all(values.data<std::string_view>());
        }
    }
    return sketch.count();
}

}  // namespace sortie::engine
