lodeseek_folder(importer
                PACKAGES gumbo jansson libarchive liblzma libseccomp libxml-2.0 libzstd raptor2
                         serd-0 zlib
                LIBRARIES bz2)
