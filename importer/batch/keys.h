/* A reference such as <#me> takes in the whole query of its base, and IRIs are shown to everyone.
 */
#pragma once

/* The URL with a digest for the value of each query parameter that is named like a credential, so
 * that different URLs still give different IRIs. Freed with g_free. */
char *url_with_keys_hidden(const char *url);
