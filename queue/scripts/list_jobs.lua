local store, before, limit = take(), take(), take()
local ids = call('ZREVRANGEBYSCORE', key('jobs:' .. store), before == '0' and '+inf' or '(' .. before,
  '-inf', 'LIMIT', 0, limit)
for index, id in ipairs(ids) do ids[index] = describe(id) end
return ids
