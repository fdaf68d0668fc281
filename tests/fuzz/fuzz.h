/* What libFuzzer calls. */
#pragma once

#include "base/span.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
