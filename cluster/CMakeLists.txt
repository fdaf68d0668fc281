lodeseek_folder(cluster PACKAGES jansson libcurl)
