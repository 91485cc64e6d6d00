#include "planner/binder/dependent_views.hpp"

#include "planner/binder/stored_text.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

DependentViews::DependentViews(const std::string& relation, bool is_temporary,
                               const BindEnvironment& environment)
    : relation_(relation), is_temporary_(is_temporary) {
    for (const bool is_temporary_view : {false, true}) {
        if (is_temporary && !is_temporary_view) continue;
        const Catalog& catalog = environment.catalog_of(is_temporary_view);
        catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
            std::shared_ptr<const View> view = catalog.find_view(name);
            if (!contains(view->dependencies, dependency_on(relation, is_temporary_view == is_temporary)))
                return;
            const std::size_t charged = environment.meter.used();
            readers_.push_back({view, std::move(ViewText(*view, environment).mentions)});
            environment.meter.rewind(charged);
        });
    }
}

std::vector<syntax::Name> DependentViews::readers_of(std::size_t column) const {
    std::vector<syntax::Name> names;
    for (const Reader& reader : readers_) {
        const auto reads_it = [&](const Mentions::Relation& mention) {
            return mention.name == relation_ && mention.is_temporary == is_temporary_ &&
                   reader.mentions.used.contains(mention.columns[column]);
        };
        if (std::ranges::any_of(reader.mentions.relations, reads_it))
            names.push_back(syntax::full_name(reader.view->name, reader.view->is_temporary));
    }
    return names;
}

std::vector<View> DependentViews::following(const RelationChange& change,
                                            std::span<const syntax::Name> dropped) const {
    std::vector<View> changed;
    for (const auto& [view, mentions] : readers_) {
        const auto is_this =
            [own = syntax::full_name(view->name, view->is_temporary)](const syntax::Name& name) {
                return name.text == own.text && name.schema == own.schema;
            };
        if (std::ranges::any_of(dropped, is_this)) continue;
        const bool is_in_same_store = view->is_temporary == is_temporary_;
        const auto had_as_many = [&](const Mentions::Relation& mention) {
            return mention.name != relation_ || mention.columns.size() == change.columns.size();
        };
        const bool keeps_places =
            !contains(change.columns, std::optional<std::size_t>(), &RelationChange::Column::old_position) &&
            std::ranges::all_of(mentions.relations, had_as_many);
        if (mentions.counts_columns && !keeps_places) {
            throw Error(
                sqlstate::kFeatureNotSupported,
                fmt::format("adding or dropping a column under view \"{}\" is not supported", view->name), {},
                "It has an alias for a join, or a * over columns that cannot be named. Drop it first.");
        }
        std::vector<TextEdit> edits = relation_edits(view->sql, mentions, change, !is_in_same_store);
        if (mentions.has_whole_row &&
            std::ranges::any_of(edits, [](const TextEdit& edit) { return edit.text.ends_with(')'); })) {
            throw Error(
                sqlstate::kFeatureNotSupported,
                fmt::format("this change to the columns under view \"{}\" is not supported", view->name), {},
                "It makes JSON of a whole row, whose keys could not follow. Drop it first.");
        }
        std::string sql = print_resolved(view->sql, mentions, std::move(edits));
        if (sql == view->sql) continue;
        changed.push_back(*view);
        changed.back().sql = std::move(sql);
        std::ranges::replace(changed.back().dependencies, dependency_on(change.old_name, is_in_same_store),
                             dependency_on(change.name, is_in_same_store));
    }
    return changed;
}

}  // namespace sortie::engine
