#include "planner/binder/function_names.hpp"
#include "planner/parser/keywords.hpp"
#include "planner/parser/parser.hpp"
#include "session/host/access.hpp"
#include "session/session.hpp"
#include "storage/catalog/description_cache.hpp"
#include "types/ascii.hpp"

namespace sortie {

Database::Database() : Database(Options()) {}

Database::Database(const Options& options) : Database(std::filesystem::path(), options) {}

Database::Database(const std::filesystem::path& path, const Options& options)
    : instance_(engine::with_errors_only(
          [&] { return engine::make_handle<engine::Instance>(path, options, engine::system_files()); })) {}

Connection Database::connect() {
    return engine::with_errors_only([&] {
        return detail::Access::wrap<Connection>(
            engine::make_handle<engine::Session>(engine::alive(instance_)));
    });
}

MemoryStatistics Database::memory() const {
    engine::Instance& instance = *engine::alive(instance_);
    return {instance.budget.limit(), instance.budget.used(), instance.budget.peak(),
            instance.store.pool().bytes() + instance.descriptions.bytes(), instance.blocks.cached_bytes()};
}

std::string_view version() noexcept { return SORTIE_VERSION; }

std::optional<std::size_t> first_statement_length(std::string_view sql) {
    return engine::find_statement_end(sql);
}

std::vector<std::string_view> keywords() { return engine::all_keywords(); }

std::vector<std::string_view> function_names() {
    std::vector<std::string_view> names = engine::all_function_names();
    std::erase_if(names, [](std::string_view name) { return name.empty() || !engine::is_letter(name[0]); });
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

}  // namespace sortie
