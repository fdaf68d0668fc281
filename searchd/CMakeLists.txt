lodeseek_folder(searchd PACKAGES libmicrohttpd jansson zlib)
lodeseek_list(searchd/routes.list routes/*.c "ROUTES(@name@)")

# Embeds the web site. Its digest goes into the files' addresses, so browsers may keep them for good.
file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(table "")
foreach(asset ${assets})
  get_filename_component(name ${asset} NAME)
  file(READ ${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND table "ASSET(\"${name}\", \"${bytes}\")\n")
endforeach()
string(SHA1 digest "${table}")
string(SUBSTRING ${digest} 0 12 digest)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/searchd/assets.list
     CONTENT "#define ASSETS_DIGEST \"${digest}\"\n${table}")
