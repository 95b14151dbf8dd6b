#include "types.h"

const int SHARED = 7;

int from_other_file(void) {
    extern const int PASSED[];
    return PASSED[1] + 3 * WORTH[KNIGHT] + 5 * IN_HEADER[1];
}
