lodeseek_folder(crawler PACKAGES libcurl libuv)
