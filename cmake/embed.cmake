# Writes the files in ASSETS to OUTPUT, as the table of searchd/routes/web.c. Their digest goes into
# their addresses, so browsers may keep them for good.
set(table "")
foreach(asset ${ASSETS})
  get_filename_component(name ${asset} NAME)
  file(READ ${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND table "ASSET(\"${name}\", \"${bytes}\")\n")
endforeach()
string(SHA1 digest "${table}")
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE ${OUTPUT} "#define ASSETS_DIGEST \"${digest}\"\n${table}")
