#include "examples/repl/pager.hpp"

#include <unistd.h>

#include <cstdlib>

namespace repl {

std::unique_ptr<Pager> Pager::start() {
    const char* command = std::getenv("PAGER");
    if (command == nullptr)
        command = access("/usr/bin/less", X_OK) == 0 ? "LESSCHARSET=utf-8 /usr/bin/less -FSX" : "";
    std::FILE* input = *command == 0 ? nullptr : popen(command, "we");
    return input != nullptr ? std::make_unique<Pager>(input) : nullptr;
}

Pager::~Pager() {
    pclose(input_);
    std::signal(SIGPIPE, old_handler_);
}

bool Pager::show(std::string_view text) {
    return std::fwrite(text.data(), 1, text.size(), input_) == text.size() && std::fflush(input_) == 0;
}

}  // namespace repl
