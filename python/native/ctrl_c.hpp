#pragma once

namespace sortie::python {

class Session;

/// While one lives on the main thread, Ctrl-C cancels the session's statement.
///
/// Python's handler only notes the signal for the interpreter, which is not running. So ours stands in front
/// of it for a while. A program that has chosen another meaning for SIGINT keeps it.
class CtrlC {
public:
    /// Needs the GIL.
    explicit CtrlC(Session& session);
    CtrlC(const CtrlC&) = delete;
    ~CtrlC();

    bool was_pressed() const;

private:
    bool is_listening_;
    /// Whose callback is using this session.
    Session* outer_ = nullptr;
    unsigned presses_before_ = 0;
};

}  // namespace sortie::python
