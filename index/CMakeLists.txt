lodeseek_folder(index PACKAGES libutf8proc liblz4 LIBRARIES stemmer)
