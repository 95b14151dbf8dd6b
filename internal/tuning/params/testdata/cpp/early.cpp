// This file is linked first, so its objects are made before those of main.cpp.
#include "weights.h"

int precomputed = SHARED[0] + SHARED[1] + SHARED[1];
