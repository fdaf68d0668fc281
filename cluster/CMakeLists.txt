lodeseek_folder(cluster PACKAGES jansson LIBRARIES ${LODESEEK_CURL})
