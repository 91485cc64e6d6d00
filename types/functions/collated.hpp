#pragma once

#include "types/function.hpp"

// The functions into which the binder turns a collation. Each takes the locale as its last argument, so that
// nothing after the binder need know about collations.

namespace sortie::engine {

struct CollatedFunctions {
    /// A bytea that compares as the text does under the locale. For an array, an array of those.
    Function sort_key;
    /// The same followed by the text itself, which breaks ties, and which `text_of_key` gives back.
    Function keyed_text;
    Function text_of_key;
    Function lower;
    Function upper;
    Function initcap;
    /// Of a text, a pattern and an escape, where unequal bytes may be equal texts.
    Function like;

    /// These give their first argument. They only tell the binder its collation, and are gone before a plan
    /// runs.
    Function collate;
    /// For COLLATE "C" on a text that was in that order anyway.
    Function collate_alike;
};

const CollatedFunctions& collated_functions();

inline bool only_names_collation(const Function* function) {
    return function == &collated_functions().collate || function == &collated_functions().collate_alike;
}

}  // namespace sortie::engine
