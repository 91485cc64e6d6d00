#include "planner/parser/syntax.hpp"

namespace sortie::engine::syntax {

std::optional<std::size_t> Values::add(Expr cell) {
    const auto* literal = cell.as<Literal>();
    if (literal == nullptr) {
        cells_.push_back({cell.position, static_cast<std::uint32_t>(others_.size())});
        others_.push_back(std::move(cell));
        return {};
    }
    cells_.push_back({cell.position, static_cast<std::uint32_t>(texts_.size()),
                      static_cast<std::uint32_t>(literal->text.size()), literal->kind});
    texts_ += literal->text;
    return 2 * (sizeof(Cell) + literal->text.size());  // the arrays grow by doubling
}

const Expr& Values::cell(std::size_t row, std::size_t column, Expr& space) const {
    const Cell& found = cells_[row * width + column];
    if (!found.kind) return others_[found.start];
    return space = {found.position, Literal{*found.kind, texts_.substr(found.start, found.length)}};
}

}  // namespace sortie::engine::syntax
