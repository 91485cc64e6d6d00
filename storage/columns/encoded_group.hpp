#pragma once

#include <mutex>

#include "storage/columns/group_format.hpp"
#include "storage/columns/symbol_table.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {

/// The pieces of one group while they are in memory.
class EncodedGroup {
public:
    EncodedGroup(std::size_t vectors, std::size_t columns, Context& memory);

    /// Before any vector is set. Tasks may do this at once for different columns.
    SymbolCompressor& add_symbols(std::size_t column);
    /// Null if it has none.
    const SymbolCompressor* symbols(std::size_t column) const {
        return symbols_[column].empty() ? nullptr : symbols_[column].data();
    }

    /// Tasks may do this at once for different vectors. append(column, out) is as append_piece().
    void set_vector(std::size_t vector,
                    const std::function<ColumnSummary(std::size_t, Array<std::byte>&)>& append);

    /// Lays the group across new pages, and says in its record where.
    void write(std::span<const VectorEntry> entries, std::span<const std::uint64_t> id_runs,
               SegmentWriter& pages, GroupRecord& record);

private:
    struct EncodedVector {
        Array<std::byte> pieces;
        /// Where each column's piece starts, and then where the last ends.
        Array<std::uint32_t> starts;

        ConstBytes piece(std::size_t column) const {
            return pieces.span().subspan(starts[column], starts[column + 1] - starts[column]);
        }
    };

    bool uses_symbols(std::size_t column) const {
        return (summaries_[column].encodings & bit_of(Encoding::kSymbols)) != 0;
    }
    Array<std::byte> make_head(std::span<const VectorEntry> entries);

    Context& memory_;
    std::vector<EncodedVector> vectors_;
    /// For each column, one or none.
    std::vector<Array<SymbolCompressor>> symbols_;
    std::mutex mutex_;
    Array<ColumnSummary> summaries_;
};

}  // namespace sortie::engine
