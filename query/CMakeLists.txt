lodeseek_folder(query LIBRARIES m)
