#include "formats/parquet/runs.hpp"

namespace sortie::engine::parquet {

RunDecoder::RunDecoder(std::string_view bytes, unsigned width) : bytes_(bytes), width_(width) {
    require_intact(width <= 32, "packed numbers are too wide");
}

RunDecoder RunDecoder::of_packed(std::string_view bytes, unsigned width) {
    RunDecoder decoder({}, width);
    decoder.packed_ = bytes.data();
    decoder.run_size_ = bytes.size() * 8 / width;
    return decoder;
}

void RunDecoder::start_run() {
    const std::uint64_t header = bytes_.varint();
    require_intact(header <= UINT32_MAX, "a run is too long");
    position_ = 0;
    run_size_ = header / 2;
    packed_ = nullptr;
    repeated_ = 0;
    if (header % 2 == 0) {
        bytes_.take((width_ + 7) / 8).copy(reinterpret_cast<char*>(&repeated_), sizeof repeated_);
    } else if (width_ == 0) {
        run_size_ *= kGroupSize;
    } else {
        // Some writers leave out the padding of the last group.
        const std::string_view packed = bytes_.take(std::min(run_size_ * width_, bytes_.rest().size()));
        packed_ = packed.data();
        run_size_ = packed.size() * 8 / width_;
    }
}

void RunDecoder::read(std::span<std::uint32_t> out) {
    while (!out.empty()) {
        if (position_ == run_size_) start_run();
        const std::span part = out.first(std::min(out.size(), run_size_ - position_));
        if (packed_ != nullptr) {
            unpack(packed_, width_, position_, part);
        } else {
            std::ranges::fill(part, repeated_);
        }
        position_ += part.size();
        out = out.subspan(part.size());
    }
}

bool RunDecoder::skip_repeats(std::uint32_t value, std::size_t count) {
    if (position_ == run_size_) start_run();
    const bool repeats = packed_ == nullptr && repeated_ == value && count <= run_size_ - position_;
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
