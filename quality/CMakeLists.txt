lodeseek_folder(quality)
