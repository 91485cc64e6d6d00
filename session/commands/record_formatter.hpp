#pragma once

#include "planner/binder/statement.hpp"
#include "types/batch.hpp"

namespace sortie::engine {

/// Writes records in CSV or in PostgreSQL's text format. A value is printed straight into the output,
/// and moved only if it turns out to need quotes or escapes.
class RecordFormatter {
public:
    RecordFormatter(const statement::CopyOptions& options, std::span<const Type> types, const TimeZone& zone,
                    Context& context);

    void add_header(std::span<const std::string> names);
    void add_rows(Batch& batch);

    std::pmr::string out;

private:
    bool has_special(std::string_view value) const;
    void protect(std::size_t start, bool is_text, bool force_quote);
    void add_quoted();
    void add_escaped();

    const statement::CopyOptions& options_;
    const TimeZone& zone_;
    /// The characters that a value cannot hold as they are.
    std::array<bool, 256> is_special_{};
    /// For each column, whether it can have a value that needs protecting.
    std::vector<char> needs_looking_at_;
    std::pmr::string raw_;
};

}  // namespace sortie::engine
