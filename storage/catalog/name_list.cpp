#include "storage/catalog/name_list.hpp"

#include <algorithm>

#include "storage/catalog/description_cache.hpp"

namespace sortie::engine {

NameList::NameList(std::shared_ptr<DescriptionCache> cache, Context& context)
    : cache_(std::move(cache)),
      context_(context),
      version_(cache_->new_version()),
      entries_(context),
      text_(context) {}

NameList::NameList(const NameList& old, SegmentId left_out) : NameList(old.cache_, old.context_) {
    entries_.reserve(old.entries_.size() + 1);
    text_.reserve(old.text_.size());
    for (const Entry& entry : old.entries()) {
        if (entry.description == left_out) continue;
        add(old.name_of(entry), entry.kind, entry.description);
        entries_.back().version = entry.version;
    }
    sorted_ = entries_.size();
}

void NameList::add(std::string_view name, NameKind kind, SegmentId description) {
    entries_.push_back({description, kind, version_, text_.size(), name.size()});
    text_.append(name);
}

void NameList::finish() {
    const auto name = [&](const Entry& entry) { return name_of(entry); };
    if (sorted_ == 0) {
        std::ranges::sort(entries_, {}, name);
    } else {
        // A change adds few names to many.
        for (Entry* added = entries_.begin() + sorted_; added != entries_.end(); ++added)
            std::rotate(std::ranges::upper_bound(entries_.begin(), added, name(*added), {}, name), added,
                        added + 1);
    }
    sorted_ = entries_.size();
    entries_.shrink_to_fit();
    text_.shrink_to_fit();
}

const NameList::Entry* NameList::find(std::string_view name) const {
    const Entry* found =
        std::ranges::lower_bound(entries_, name, {}, [&](const Entry& entry) { return name_of(entry); });
    return found != entries_.end() && name_of(*found) == name ? found : nullptr;
}

}  // namespace sortie::engine
