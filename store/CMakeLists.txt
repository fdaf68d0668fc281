lodeseek_folder(store PACKAGES lmdb libzstd)
