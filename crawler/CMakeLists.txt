# libcurl's OpenSSL flavour shares one set of trusted certificates among its connections, where the
# GnuTLS flavour of Debian 12 parses and keeps a copy for each. Only the latter's headers can be
# installed beside raptor2's, but they serve for both. Debian gives the two libraries different symbol
# versions, so raptor2 keeps its own in the same process. The .deb gets libcurl4 from dpkg-shlibdeps.
find_library(LODESEEK_CURL NAMES libcurl.so.4 curl REQUIRED)
lodeseek_folder(crawler PACKAGES libuv LIBRARIES ${LODESEEK_CURL})
