#pragma once

#include <memory>

#include <functional>
#include "types/functions/overload.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// Makes up to `most` next values, from `first_row` of the vector on, and returns how many. With no vector to
/// fill, it only passes over them. A copy goes on from the same place. Bytes live as long as it does.
using Generator = std::function<std::size_t(Vector* out, std::size_t first_row, std::size_t most)>;

/// A function that gives a column of values.
class TableFunction : public RowSource {
public:
    TableFunction(Type type, bool ordinality) : type_(type), ordinality_(ordinality) {}

    Generator call(std::span<const Value> args) const;

    std::vector<Column> columns() const override;
    std::unique_ptr<RowStream> open(std::span<const Value> args, std::span<const std::size_t> wanted,
                                    Context& context) const override;
    bool may_call_host() const override { return false; }

protected:
    /// No argument is NULL.
    virtual Generator generator(std::span<const Value> args) const = 0;

    Type type_;

private:
    bool ordinality_;
};

/// The overloads of generate_series or unnest; none for any other name. A result is the column's type.
std::span<const Signature> table_function_signatures(std::string_view name);

/// With `ordinality`, a second column counts the rows from 1.
std::shared_ptr<const TableFunction> make_table_function(std::string_view name, Type column, bool ordinality,
                                                         const TimeZone& zone);

}  // namespace sortie::engine
