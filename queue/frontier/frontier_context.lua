-- The job that fetches a JSON-LD context, made if there is none; or why it has just failed.
local url, store, allow, caller_us = take(), take(), take(), take()
local problem = call('GET', key('no-context:' .. url))
if problem then return {0, problem} end
return {call('LINDEX', key('chain:' .. chain_name('context', store, url)), 0) or
  create('context', store, url, url, caller_us, {'allow', allow})}
