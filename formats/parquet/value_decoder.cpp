#include "formats/parquet/value_decoder.hpp"

#include "types/batch_size.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine::parquet {
namespace {

bool can_encode(Encoding encoding, Physical physical) {
    using enum Physical;
    switch (encoding) {
        case Encoding::kPlain: return true;
        case Encoding::kRuns: return physical == kBoolean;
        case Encoding::kDeltas: return physical == kInt32 || physical == kInt64;
        case Encoding::kDeltaLengths: return physical == kBytes;
        case Encoding::kDeltaBytes: return physical == kBytes || physical == kFixedBytes;
        case Encoding::kByteStreams: return physical != kBoolean && physical != kBytes;
        default: return false;
    }
}

template <class T>
std::span<T> room_for(std::size_t count, Array<T>& array) {
    array.clear();
    array.resize(count);
    return array.span();
}

}  // namespace

std::size_t width_of(const SchemaElement& leaf) {
    switch (*leaf.physical) {
        case Physical::kInt32:
        case Physical::kFloat: return 4;
        case Physical::kInt64:
        case Physical::kDouble: return 8;
        case Physical::kInt96: return 12;
        case Physical::kFixedBytes: return static_cast<std::size_t>(leaf.length);
        default: return 0;
    }
}

void ValueDecoder::start(Encoding encoding, std::span<char> page) {
    if (!can_encode(encoding, physical_))
        fail(sqlstate::kFeatureNotSupported, "encoding {} is not supported for its type",
             static_cast<int>(encoding));
    // A page of NULLs may lack even its encoding's header.
    encoding_ = page.empty() ? Encoding::kPlain : encoding;
    bytes_ = ByteReader({page.data(), page.size()});
    streamed_ = 0;
    previous_.clear();
    if (physical_ == Physical::kBoolean) {
        booleans_ = encoding_ == Encoding::kRuns ? RunDecoder(bytes_.take_counted(), 1)
                                                 : RunDecoder::of_packed(bytes_.rest(), 1);
    } else if (encoding_ == Encoding::kDeltas) {
        deltas_ = {bytes_.rest(), physical_ == Physical::kInt32};
    } else if (encoding_ == Encoding::kDeltaLengths || encoding_ == Encoding::kDeltaBytes) {
        if (encoding_ == Encoding::kDeltaBytes) prefixes_ = {bytes_.rest(), true};
        deltas_ = {encoding_ == Encoding::kDeltaBytes ? prefixes_.rest() : bytes_.rest(), true};
        bytes_ = ByteReader(deltas_.rest());
    }
}

std::size_t ValueDecoder::limit(std::size_t count) const {
    if (encoding_ != Encoding::kDeltaBytes) return count;
    // The suffixes are in the page anyway. It is the prefixes that can multiply its size.
    DeltaDecoder ahead = prefixes_;
    std::array<std::int64_t, kBatchRows> prefixes;
    const std::span known(prefixes.data(), std::min({count, prefixes.size(), ahead.size()}));
    ahead.read(known);
    for (std::size_t i = 0, bytes = 0; i < known.size(); ++i) {
        if ((bytes += static_cast<std::size_t>(known[i])) > kBytesPerBatch) return i + 1;
    }
    return std::min(count, prefixes.size());
}

std::size_t ValueDecoder::count_whole(std::size_t count) const {
    if (width_ > 0) return std::min(count, unread_bytes() / width_);
    std::size_t whole = 0;
    for (std::size_t at = 0; whole < count && at + sizeof(std::uint32_t) <= unread_bytes(); ++whole) {
        at += sizeof(std::uint32_t) + load_at<std::uint32_t>(&bytes_.rest()[at]);
        if (at > unread_bytes()) break;
    }
    return whole;
}

void ValueDecoder::read(std::size_t count, StoredValues& out) {
    out.stretch = {};
    if (physical_ == Physical::kBoolean) return read_booleans(count, out);
    if (encoding_ == Encoding::kDeltas) return deltas_.read(room_for(count, out.words));
    if (encoding_ == Encoding::kByteStreams) return read_fixed(join_streams(count), out);
    if (encoding_ == Encoding::kPlain && width_ > 0) return read_fixed(bytes_.take(count * width_), out);
    room_for(count, out.views);
    if (encoding_ == Encoding::kPlain) return read_counted(out);
    read_suffixes(out);
    if (encoding_ == Encoding::kDeltaBytes) add_prefixes(out);
}

void ValueDecoder::read_booleans(std::size_t count, StoredValues& out) {
    booleans_.read(room_for(count, out.numbers));
    std::ranges::copy(out.numbers, room_for(count, out.words).begin());
}

void ValueDecoder::read_fixed(std::string_view plain, StoredValues& out) const {
    const std::size_t width = width_;
    const char* next = plain.data();
    if (physical_ == Physical::kInt96 || physical_ == Physical::kFixedBytes) {
        for (std::string_view& view : room_for(plain.size() / width, out.views))
            view = {std::exchange(next, next + width), width};
    } else if (width == sizeof(std::int32_t)) {
        for (std::int64_t& word : room_for(plain.size() / width, out.words))
            word = load_at<std::int32_t>(std::exchange(next, next + sizeof(std::int32_t)));
    } else {
        plain.copy(reinterpret_cast<char*>(room_for(plain.size() / width, out.words).data()), plain.size());
    }
}

/// The page has the first byte of every value, then the second of every value, and so on.
std::string_view ValueDecoder::join_streams(std::size_t count) {
    const std::size_t width = width_;
    const std::size_t stream_size = bytes_.rest().size() / width;
    require_intact(streamed_ + count <= stream_size, "a page has too few values");
    const std::span joined = room_for<char>(count * width, built_);
    for (std::size_t byte = 0; byte < width && count > 0; ++byte) {
        const char* stream = bytes_.rest().data() + byte * stream_size + streamed_;
        for (std::size_t i = 0; i < count; ++i) joined[i * width + byte] = stream[i];
    }
    streamed_ += count;
    return built_.view();
}

void ValueDecoder::read_counted(StoredValues& out) {
    ByteReader bytes = bytes_;
    for (std::string_view& view : out.views.span()) {
        view = bytes.take_counted();
        std::memset(const_cast<char*>(view.data()) - sizeof(std::uint32_t), ' ', sizeof(std::uint32_t));
    }
    out.stretch = bytes_.take(bytes_.rest().size() - bytes.rest().size());
}

void ValueDecoder::read_suffixes(StoredValues& out) {
    deltas_.read(room_for(out.views.size(), out.words));
    for (std::size_t i = 0; i < out.views.size(); ++i)
        out.views[i] = bytes_.take(static_cast<std::uint64_t>(out.words[i]));
}

void ValueDecoder::add_prefixes(StoredValues& out) {
    if (out.views.empty()) return;
    prefixes_.read(out.words.span());
    std::size_t bytes = 0;
    for (std::size_t i = 0, length = previous_.size(); i < out.views.size(); ++i) {
        const auto prefix = static_cast<std::size_t>(out.words[i]);
        require_intact(prefix <= length, "a value shares more than the previous one has");
        bytes += length = prefix + out.views[i].size();
        require_intact(width_ == 0 || length == width_, "a value has the wrong length");
    }
    char* next = room_for<char>(bytes + 1, built_).data();
    std::string_view previous = previous_.view();
    for (std::size_t i = 0; i < out.views.size(); ++i) {
        const auto prefix = static_cast<std::size_t>(out.words[i]);
        const std::string_view suffix = out.views[i];
        copy_short(next, previous.data(), prefix);
        copy_short(next + prefix, suffix.data(), suffix.size());
        previous = out.views[i] = {next, prefix + suffix.size()};
        next += previous.size();
    }
    previous_.clear();
    previous_.append(previous);
}

}  // namespace sortie::engine::parquet
