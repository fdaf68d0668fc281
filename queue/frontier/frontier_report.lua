local id = take()
local kept = get(id, 'report')
return kept and cmsgpack.unpack(kept) or report(id)
