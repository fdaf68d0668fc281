lodeseek_folder(query PACKAGES libxml-2.0 LIBRARIES m)
