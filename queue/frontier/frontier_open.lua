local id, delay, max_documents, max_per_site, max_urls = take(), take(), take(), take(), take()
local state = get(id, 'state')
if not unfinished[state] then return 0 end
call('SADD', key('frontier'), id)
call('HSET', crawl_key(id), 'delay', delay, 'max_documents', max_documents, 'max_per_site',
  max_per_site, 'max_urls', max_urls)
set(id, 'attempts', 1)
if state == 'queued' then set_state(id, 'fetching') end
return 0
