#include "query/backend.h"
