#pragma once

#include <sortie/sortie.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))
#define SUCCEEDS(call) EXPECT(has_state(call, NULL))

static inline void give_up(int line, const char* condition) {
    fprintf(stderr, "line %d: expected %s\n", line, condition);
    exit(1);
}

static inline bool has_state(sortie_error* error, const char* sqlstate) {
    if (error == NULL) return sqlstate == NULL;
    const bool matches = sqlstate != NULL && strcmp(sortie_error_sqlstate(error), sqlstate) == 0;
    if (!matches) fprintf(stderr, "%s\n", sortie_error_message(error));
    sortie_error_free(error);
    return matches;
}
