lodeseek_folder(searchd PACKAGES libmicrohttpd jansson zlib)
lodeseek_list(searchd/routes.list routes/*.c "ROUTES(@name@)")
