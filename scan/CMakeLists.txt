lodeseek_folder(scan LIBRARIES m)
