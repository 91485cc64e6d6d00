#include "formats/files/statement_files.hpp"

namespace sortie::engine {

std::shared_ptr<InputFile> StatementFiles::open(const std::string& path, Context& context,
                                                const Interrupt& interrupt) {
    if (const std::lock_guard lock(mutex_); pipes_.contains(path)) return pipes_[path];
    auto input = std::make_shared<InputFile>(path, system_files(), context, interrupt);
    const std::lock_guard lock(mutex_);
    if (input->size() == 0 && !input->head().empty()) pipes_.emplace(path, input);
    return input;
}

bool StatementFiles::wants_whole_sample(const std::string& scan) const {
    const std::lock_guard lock(mutex_);
    return settled_.contains(scan);
}

void StatementFiles::doubt_types(const std::string& scan) {
    const std::lock_guard lock(mutex_);
    if (!settled_.contains(scan)) doubted_.insert(scan);
}

bool StatementFiles::has_doubts() const {
    const std::lock_guard lock(mutex_);
    return !doubted_.empty();
}

bool StatementFiles::take_doubts() {
    const std::lock_guard lock(mutex_);
    const std::size_t before = settled_.size();
    settled_.merge(std::exchange(doubted_, {}));
    return settled_.size() > before;
}

void StatementFiles::note_gap(const std::string& scan) {
    const std::lock_guard lock(mutex_);
    with_gaps_.insert(scan);
}

void StatementFiles::doubt_gaps() {
    const std::lock_guard lock(mutex_);
    doubted_.merge(std::exchange(with_gaps_, {}));
}

bool StatementFiles::is_news(const std::string& notice) {
    const std::lock_guard lock(mutex_);
    return notices_.insert(notice).second;
}

void StatementFiles::forget_samples() {
    const std::lock_guard lock(mutex_);
    with_gaps_ = doubted_ = settled_ = {};
}

void StatementFiles::forget_last_run() {
    forget_samples();
    const std::lock_guard lock(mutex_);
    notices_.clear();
}

}  // namespace sortie::engine
