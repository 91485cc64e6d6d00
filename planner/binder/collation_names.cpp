#include "planner/binder/collation_names.hpp"

#include "planner/binder/options.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/ascii.hpp"
#include "types/collator.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr const char* kOnlyIcuHint =
    "Use ICU's, such as \"en-US-x-icu\", or CREATE COLLATION name (provider = icu, locale = 'en-US').";

/// Such as en_US.utf8, or one of PostgreSQL's own.
bool may_be_of_other_provider(std::string_view name) {
    return name.starts_with("pg_") || name.starts_with("C.") || name.find('_') == 2;
}

}  // namespace

Collation find_collation(const syntax::Name& name, const BindEnvironment& environment) {
    if (std::optional<Collation> stored = environment.catalog.find_collation(name.text))
        return std::move(*stored);
    if (std::optional<Collation> builtin = find_builtin_collation(name.text)) return std::move(*builtin);
    if (may_be_of_other_provider(name.text))
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("collation \"{}\" is not supported", name.text), name.position, kOnlyIcuHint);
    fail_at(name.position, sqlstate::kUndefinedObject,
            "collation \"{}\" for encoding \"UTF8\" does not exist", name.text);
}

Collation define_collation(const syntax::CreateCollation& create, const BindEnvironment& environment) {
    Collation collation = create.model ? find_collation(*create.model, environment) : Collation();
    collation.name = create.name.text;
    if (create.model) return collation;

    std::string provider = "libc";
    std::optional<std::string> locale;
    for (const syntax::Option& option : create.options) {
        const std::string& name = option.name.text;
        const std::size_t position = option.name.position;
        if (name == "provider") {
            provider = to_lower(text_option(option));
        } else if (name == "locale") {
            locale = text_option(option);
        } else if (name == "deterministic") {
            collation.is_deterministic = boolean_option(option);
        } else if (is_among(name, "rules lc_collate lc_ctype")) {
            fail_unsupported(position, "a collation with " + to_upper(name));
        } else if (name != "version") {
            fail_at(position, sqlstate::kSyntaxError, "collation attribute \"{}\" not recognized", name);
        }
    }
    if (!is_among(provider, "icu libc builtin"))
        fail(sqlstate::kInvalidObjectDefinition, "unrecognized collation provider: {}", provider);
    if (!locale) fail(sqlstate::kInvalidObjectDefinition, "parameter \"locale\" must be specified");
    if (provider == "icu") {
        collation.locale = language_tag_of(*locale);
    } else if (!is_among(*locale, "C POSIX") || !collation.is_deterministic) {
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("a collation of the provider {} is not supported", provider),
                    create.name.position, kOnlyIcuHint);
    }
    return collation;
}

void require_collatable(Type type, const Collation& collation, std::size_t position) {
    if (type.id == TypeId::kText || type.id == TypeId::kUnknown || collation.locale.empty()) return;
    if (type.id == TypeId::kChar) fail_unsupported(position, "a collation for char(n)");
    fail_at(position, sqlstate::kDatatypeMismatch, "collations are not supported by type {}",
            type_name(without_modifiers(type)));
}

}  // namespace sortie::engine
