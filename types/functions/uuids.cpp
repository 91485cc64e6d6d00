#include <endian.h>
#include <sys/random.h>
#include <chrono>

#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kVersionByte = 6;
constexpr std::size_t kVariantByte = 8;

std::uint64_t leading_bits(Text uuid) {
    return uuid.size() < kUuidBytes ? 0 : be64toh(load<std::uint64_t>(std::as_bytes(std::span(uuid)).data()));
}

/// Calls stamp(uuid, row) for each, which starts out random. The bytes are the kernel's, since a uuid is
/// often a secret.
template <class Stamp>
void make_uuids(const Invocation& call, int version, const Stamp& stamp) {
    constexpr std::size_t kLongestDraw = 256;  // getentropy's limit
    const std::size_t size = call.rows.size() * kUuidBytes;
    char* uuid = allocate_text(call, size);
    for (std::size_t at = 0; at < size; at += kLongestDraw) {
        if (getentropy(uuid + at, std::min(kLongestDraw, size - at)) != 0)
            fail(sqlstate::kIoError, "could not generate random values");
    }
    for (const RowIndex row : call.rows) {
        stamp(uuid, row);
        uuid[kVersionByte] = static_cast<char>((uuid[kVersionByte] & 0x0F) | version << 4);
        uuid[kVariantByte] = static_cast<char>((uuid[kVariantByte] & 0x3F) | 0x80);
        store_result(call.result, row, Text(std::exchange(uuid, uuid + kUuidBytes), kUuidBytes));
    }
}

void random_uuids(const Invocation& call) {
    make_uuids(call, 4, [](char*, RowIndex) {});
}

/// RFC 9562's version 7: 48 bits of milliseconds, and 12 of their fraction. Those of one thread ascend.
void timed_uuids(const Invocation& call) {
    constexpr Int kTicksPerMillisecond = 1 << 12;
    thread_local Int last_tick = 0;
    make_uuids(call, 7, [&](char* uuid, RowIndex row) {
        const Int128 nanoseconds =
            std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
        last_tick = std::max(last_tick + 1, static_cast<Int>(nanoseconds * kTicksPerMillisecond / 1'000'000));
        const Int now = last_tick / kTicksPerMillisecond * 1000 + kUnixEpochMicros;
        const Int shifted =
            call.environment.zone.add(now, optional_argument<Interval>(call, 0, row).value_or(Interval{}));
        const auto milliseconds =
            static_cast<std::uint64_t>(shifted / 1000 - kUnixEpochDay * (kMicrosPerDay / 1000));
        store(reinterpret_cast<std::byte*>(uuid),
              htobe64(milliseconds << 16 | static_cast<std::uint64_t>(last_tick % kTicksPerMillisecond)));
    });
}

std::optional<Int> version_of_uuid(Text uuid) {
    if (uuid.size() < kUuidBytes || (uuid[kVariantByte] & 0xC0) != 0x80) return {};
    return uuid[kVersionByte] >> 4 & 0x0F;
}

std::optional<Int> time_of_uuid(Text uuid) {
    const std::uint64_t bits = leading_bits(uuid);
    if (version_of_uuid(uuid) == 7) return static_cast<Int>(bits >> 16) * 1000 + kUnixEpochMicros;
    if (version_of_uuid(uuid) != 1) return {};
    const std::uint64_t tenths = (bits & 0xFFF) << 48 | (bits >> 16 & 0xFFFF) << 32 | bits >> 32;
    return static_cast<Int>(tenths / 10) + to_days({1582, 10, 15}) * kMicrosPerDay;
}

}  // namespace

std::span<const Overload> uuid_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<random_uuids>("gen_random_uuid", {}, kUuid).with(Volatility::kVolatile),
        overload<random_uuids>("uuidv4", {}, kUuid).with(Volatility::kVolatile),
        overload<timed_uuids>("uuidv7", {}, kUuid).with(Volatility::kVolatile),
        overload<timed_uuids>("uuidv7", {kInterval}, kUuid).with(Volatility::kVolatile),
        overload<version_of_uuid>("uuid_extract_version", {kUuid}, kSmallint),
        overload<time_of_uuid>("uuid_extract_timestamp", {kUuid}, kTimestamptz),
    };
    return kTable;
}

}  // namespace sortie::engine
