#include "index/reader.h"
