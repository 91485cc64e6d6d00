#pragma once

#include <memory>
#include <memory_resource>
#include <string>

struct UCaseMap;
struct UCollator;

// All that is asked of ICU. In a build without it, these throw 0A000.

namespace sortie::engine {

/// Compares texts as a locale does. For one thread.
class Collator {
public:
    explicit Collator(const std::string& locale);

    /// Appends bytes that compare as the texts do. Only the last is zero.
    void append_key(std::pmr::string& out, std::string_view text) const;
    bool are_equal(std::string_view a, std::string_view b) const;

private:
    std::unique_ptr<UCollator, void (*)(UCollator*)> collator_;
};

/// Changes the case of any letter as a locale does. For one thread.
class CaseMapper {
public:
    enum class Case : std::uint8_t { kLower, kUpper, kTitle };

    explicit CaseMapper(const std::string& locale);

    void append(std::pmr::string& out, std::string_view text, Case wanted) const;

private:
    std::unique_ptr<UCaseMap, void (*)(UCaseMap*)> map_;
};

/// Empty without it.
std::string icu_version();
/// Whether ICU has data for this very tag, such as "de-AT".
bool is_available_locale(std::string_view tag);
/// A locale in either of ICU's spellings, as a BCP 47 tag. Throws 22023 if it is malformed, or of no known
/// language.
std::string language_tag_of(const std::string& locale);

}  // namespace sortie::engine
