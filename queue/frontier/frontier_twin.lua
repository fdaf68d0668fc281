-- The unfinished crawl with this store and plan, if there is one.
local store, detail = take(), take()
for _, id in ipairs(call('ZRANGE', key('crawls'), 0, -1)) do
  local its_store, its_detail = get(id, 'store', 'detail')
  if its_store == store and its_detail == detail then return {describe(id)} end
end
return {}
