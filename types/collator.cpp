#include "types/collator.hpp"

#include "types/failure.hpp"

#ifdef SORTIE_ICU
#include <unicode/ucasemap.h>
#include <unicode/ucol.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>
#include <unicode/uversion.h>

#include <array>
#endif

namespace sortie::engine {

#ifdef SORTIE_ICU

namespace {

constexpr std::size_t kLocaleBytes = ULOC_FULLNAME_CAPACITY;

void check_icu(UErrorCode status, std::string_view locale = {}) {
    if (status == U_MEMORY_ALLOCATION_ERROR) fail(sqlstate::kOutOfMemory, "out of memory in ICU");
    if (U_SUCCESS(status) && (locale.empty() || status != U_STRING_NOT_TERMINATED_WARNING)) return;
    if (locale.empty())
        fail(sqlstate::kInvalidParameterValue, "ICU could not work on a text: {}", u_errorName(status));
    fail(sqlstate::kInvalidParameterValue, "invalid ICU locale \"{}\": {}", locale, u_errorName(status));
}

std::int32_t length_of(std::string_view text) { return static_cast<std::int32_t>(text.size()); }

/// Calls write(room, size), which returns how much it has or would have written, until that fits.
template <class Write>
void append_written(std::pmr::string& out, std::size_t guess, const Write& write) {
    const std::size_t start = out.size();
    for (std::size_t room = guess, needed = 0;; room = needed) {
        if (room > INT32_MAX) fail(sqlstate::kProgramLimitExceeded, "a text is too long for a collation");
        out.resize(start + room);
        needed = static_cast<std::size_t>(write(out.data() + start, static_cast<std::int32_t>(room)));
        if (needed <= room) return out.resize(start + needed);
    }
}

}  // namespace

Collator::Collator(const std::string& locale) : collator_(nullptr, ucol_close) {
    UErrorCode status = U_ZERO_ERROR;
    collator_.reset(ucol_open(locale.c_str(), &status));
    check_icu(status, locale);
}

void Collator::append_key(std::pmr::string& out, std::string_view text) const {
    constexpr std::size_t kShortText = 256;
    std::array<char16_t, kShortText> on_stack;
    std::pmr::u16string long_text(text.size() > kShortText ? text.size() : 0, u'\0', out.get_allocator());
    char16_t* units = long_text.empty() ? on_stack.data() : long_text.data();
    std::int32_t count = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(units, length_of(text), &count, text.data(), length_of(text), &status);
    check_icu(status);
    append_written(out, text.size() + text.size() / 2 + 16, [&](char* key, std::int32_t room) {
        const std::int32_t size =
            ucol_getSortKey(collator_.get(), units, count, reinterpret_cast<std::uint8_t*>(key), room);
        check_icu(size == 0 ? U_MEMORY_ALLOCATION_ERROR : U_ZERO_ERROR);
        return size;
    });
}

bool Collator::are_equal(std::string_view a, std::string_view b) const {
    UErrorCode status = U_ZERO_ERROR;
    const UCollationResult order =
        ucol_strcollUTF8(collator_.get(), a.data(), length_of(a), b.data(), length_of(b), &status);
    check_icu(status);
    return order == UCOL_EQUAL;
}

CaseMapper::CaseMapper(const std::string& locale) : map_(nullptr, ucasemap_close) {
    UErrorCode status = U_ZERO_ERROR;
    map_.reset(ucasemap_open(locale.c_str(), 0, &status));
    check_icu(status, locale);
}

void CaseMapper::append(std::pmr::string& out, std::string_view text, Case wanted) const {
    append_written(out, text.size(), [&](char* mapped, std::int32_t room) {
        UErrorCode status = U_ZERO_ERROR;
        const auto map = [&](auto function) {
            return function(map_.get(), mapped, room, text.data(), length_of(text), &status);
        };
        const std::int32_t size = wanted == Case::kLower   ? map(ucasemap_utf8ToLower)
                                  : wanted == Case::kUpper ? map(ucasemap_utf8ToUpper)
                                                           : map(ucasemap_utf8ToTitle);
        if (status != U_BUFFER_OVERFLOW_ERROR) check_icu(status);
        return size;
    });
}

std::string icu_version() {
    UVersionInfo version;
    u_getVersion(version);
    return fmt::format("{}.{}", version[0], version[1]);
}

bool is_available_locale(std::string_view tag) {
    for (std::int32_t i = 0; i < uloc_countAvailable(); ++i) {
        std::array<char, kLocaleBytes> own{};
        UErrorCode status = U_ZERO_ERROR;
        uloc_toLanguageTag(uloc_getAvailable(i), own.data(), kLocaleBytes - 1, true, &status);
        if (tag == own.data()) return true;
    }
    return tag == "und";
}

std::string language_tag_of(const std::string& locale) {
    std::array<char, kLocaleBytes> buffer{};
    UErrorCode status = U_ZERO_ERROR;
    uloc_toLanguageTag(locale.c_str(), buffer.data(), kLocaleBytes, true, &status);
    check_icu(status, locale.empty() ? "und" : locale);
    std::string tag = buffer.data();
    const std::string_view language = std::string_view(tag).substr(0, tag.find('-'));
    if (!is_available_locale(language))
        fail(sqlstate::kInvalidParameterValue, "ICU locale \"{}\" has unknown language \"{}\"", locale,
             language);
    const Collator trial(tag);
    return tag;
}

#else

namespace {

[[noreturn]] void fail_without_icu() {
    fail(sqlstate::kFeatureNotSupported,
         "ICU collations are not supported: sortie was built without SORTIE_ICU");
}

}  // namespace

Collator::Collator(const std::string&) : collator_(nullptr, [](UCollator*) {}) { fail_without_icu(); }
void Collator::append_key(std::pmr::string&, std::string_view) const { fail_without_icu(); }
bool Collator::are_equal(std::string_view, std::string_view) const { fail_without_icu(); }
CaseMapper::CaseMapper(const std::string&) : map_(nullptr, [](UCaseMap*) {}) { fail_without_icu(); }
void CaseMapper::append(std::pmr::string&, std::string_view, Case) const { fail_without_icu(); }
std::string icu_version() { return {}; }
bool is_available_locale(std::string_view) { fail_without_icu(); }
std::string language_tag_of(const std::string&) { fail_without_icu(); }

#endif

}  // namespace sortie::engine
