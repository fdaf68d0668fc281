/* Stands in for the parser process, so that a parser runs inside the fuzzer. */
#pragma once

#include "importer/parsers/parser.h"

/* Aborts if a document can make one statement into several lines. */
void host_parse(parser *parse, rdf_format format, ld_span document);
