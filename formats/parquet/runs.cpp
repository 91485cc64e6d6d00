#include "formats/parquet/runs.hpp"

namespace sortie::engine::parquet {

RunDecoder::RunDecoder(std::string_view bytes, unsigned width) : bytes_(bytes), width_(width) {
    require_intact(width <= 32, "packed numbers are too wide");
}

RunDecoder RunDecoder::of_packed(std::string_view bytes, unsigned width) {
    RunDecoder decoder({}, width);
    decoder.packed_ = bytes;
    decoder.run_size_ = bytes.size() * 8 / width;
    return decoder;
}

std::size_t RunDecoder::unread_bytes() const { return packed_.size() + bytes_.rest().size(); }

void RunDecoder::resume(std::string_view unread) {
    bytes_ = ByteReader(unread);
    packed_ = bytes_.take(packed_.size());
}

void RunDecoder::start_run() {
    constexpr std::size_t kMostGroups = 256;
    const std::uint64_t header = later_groups_ > 0 ? 2 * later_groups_ + 1 : bytes_.varint();
    require_intact(header <= UINT32_MAX, "a run is too long");
    position_ = 0;
    run_size_ = header / 2;
    packed_ = {};
    repeated_ = 0;
    if (header % 2 == 0) {
        bytes_.take((width_ + 7) / 8).copy(reinterpret_cast<char*>(&repeated_), sizeof repeated_);
    } else if (width_ == 0) {
        run_size_ *= kGroupSize;
    } else {
        const std::size_t bytes = std::min(run_size_, kMostGroups) * width_;
        // Some writers leave out the padding of the last group.
        packed_ = bytes_.take(std::min(bytes, bytes_.rest().size()));
        later_groups_ = packed_.size() == bytes ? run_size_ - bytes / width_ : 0;
        run_size_ = packed_.size() * 8 / width_;
    }
}

void RunDecoder::read(std::span<std::uint32_t> out) {
    while (!out.empty()) {
        if (position_ == run_size_) start_run();
        const std::span part = out.first(std::min(out.size(), run_size_ - position_));
        if (!packed_.empty()) {
            unpack(packed_.data(), width_, position_, part);
        } else {
            std::ranges::fill(part, repeated_);
        }
        position_ += part.size();
        out = out.subspan(part.size());
    }
}

bool RunDecoder::skip_repeats(std::uint32_t value, std::size_t count) {
    if (position_ == run_size_) start_run();
    const bool repeats = packed_.empty() && repeated_ == value && count <= run_size_ - position_;
    if (repeats) position_ += count;
    return repeats;
}

void encode_repeats(std::uint32_t value, std::size_t count, unsigned width, ByteBuffer& out) {
    out.append_varint(2 * count);
    out.append({reinterpret_cast<const char*>(&value), (width + 7) / 8});
}

void encode_runs(std::span<const std::uint32_t> values, unsigned width, ByteBuffer& out) {
    // Breaking a packed run costs two headers and a number.
    const std::size_t fewest_repeats = width < 4 ? 3 * kGroupSize : kGroupSize;
    std::size_t written = 0;
    const auto pack_up_to = [&](std::size_t end) {
        const std::size_t groups = (end - written + kGroupSize - 1) / kGroupSize;
        if (groups == 0) return;
        out.append_varint(2 * groups + 1);
        pack(values.subspan(written, end - written), width, groups, out);
    };
    // Only the last packed run may be padded, so repeats are looked for where a group would start.
    for (std::size_t at = 0; at + fewest_repeats <= values.size();) {
        std::size_t end = at + 1;
        if (values[at] == values[at + fewest_repeats - 1]) {
            while (end < values.size() && values[end] == values[at]) ++end;
        }
        if (end - at < fewest_repeats) {
            at += kGroupSize;
            continue;
        }
        pack_up_to(at);
        encode_repeats(values[at], end - at, width, out);
        written = at = end;
    }
    pack_up_to(values.size());
}

}  // namespace sortie::engine::parquet
