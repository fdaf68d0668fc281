lodeseek_folder(crawler PACKAGES libuv LIBRARIES ${LODESEEK_CURL})
