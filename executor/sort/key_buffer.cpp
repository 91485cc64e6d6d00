#include "executor/sort/key_buffer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kBytesPerKey = 2 * sizeof(Word);  // it is sorted from one array to another

// Unlike order_prefix, this keeps -0 apart from 0. They tie, so either may come first.
Word to_word(double value) { return value == 0 && std::signbit(value) ? ~kSignBit : order_prefix(value); }
Word to_word(std::int64_t value) { return order_prefix(value); }

template <class T>
T from_word(Word word) {
    if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>((word & kSignBit) != 0 ? word ^ kSignBit : ~word);
    } else {
        return static_cast<std::int64_t>(word ^ kSignBit);
    }
}

template <class T>
Word* encode_keys(const Vector& column, Selection rows, Word flip, Word* out) {
    const T* values = column.data<T>();
    const bool takes_all = !column.may_have_nulls();
    for (const RowIndex row : rows) {
        if (takes_all || !column.is_null(row)) *out++ = to_word(values[row]) ^ flip;
    }
    return out;
}

template <class T>
void decode_keys(std::span<const Word> words, Word flip, T* out) {
    for (const Word word : words) *out++ = from_word<T>(word ^ flip);
}

Word flip_for(Direction direction) { return direction.descending ? ~Word{0} : 0; }

}  // namespace

std::size_t KeyBuffer::add(const Vector& column, Selection rows) {
    const std::size_t planned = std::max(plan_.rows, plan_.blocks.initial / sizeof(Word));
    const std::size_t room = space_.room_for(std::max(words_.size() + rows.size(), planned) * kBytesPerKey);
    const std::size_t most = BlockCache::round_down(room / 2) / sizeof(Word);
    rows = rows.first(std::min(rows.size(), most - std::min(most, words_.size())));
    if (words_.size() + rows.size() > words_.capacity()) {
        words_.reserve(
            std::min(std::max({words_.size() + rows.size(), planned, 2 * words_.capacity()}), most));
        ++arrays_.blocks_allocated;
        arrays_.block_bytes += words_.bytes();
    }
    const auto encode = column.type().form() == Form::kInt ? encode_keys<std::int64_t> : encode_keys<double>;
    const auto added =
        static_cast<std::size_t>(encode(column, rows, flip_for(direction_), words_.end()) - words_.end());
    words_.resize(words_.size() + added);
    nulls_ += rows.size() - added;
    arrays_.row_bytes = std::max(arrays_.row_bytes, words_.size() * sizeof(Word));
    return rows.size();
}

void KeyBuffer::clear() {
    words_.clear();
    nulls_ = 0;
}

void KeyBuffer::report(MemoryReport& report) const {
    report.is_key_only = true;
    report.row_bytes += arrays_.row_bytes;
    report.blocks_allocated += arrays_.blocks_allocated;
    report.block_bytes += arrays_.block_bytes;
}

std::size_t SortedKeys::next(Vector& out) {
    const bool nulls_are_due = nulls > 0 && (direction.nulls_first || words.empty());
    const std::size_t count = std::min(nulls_are_due ? nulls : words.size(), kBatchRows);
    out.reset(count);
    if (nulls_are_due) {
        for (std::size_t row = 0; row < count; ++row) out.set_null(row);
        nulls -= count;
        return count;
    }
    if (out.type().form() == Form::kInt) {
        decode_keys(words.first(count), flip_for(direction), out.data<std::int64_t>());
    } else {
        decode_keys(words.first(count), flip_for(direction), out.data<double>());
    }
    words = words.subspan(count);
    return count;
}

}  // namespace sortie::engine
