lodeseek_folder(importer
                PACKAGES gumbo jansson libarchive liblzma libseccomp libxml-2.0 libzstd raptor2
                         serd-0 zlib
                LIBRARIES bz2)
set_source_files_properties(service/reports.c PROPERTIES COMPILE_OPTIONS "-include;queue/spool.h")
