-- Looks at one slice of a store's jobs, newest first. It answers with the id at which the next slice
-- starts, or 0; the number of matches; and those of them that are on the page.
local store, before, offset, limit = take(), take(), tonumber(take()), tonumber(take())
local state, kind, part = take(), take(), string.lower(take())
local jobs, newest = key('jobs:' .. store), before == '0' and '+inf' or '(' .. before
local SLICE = 2000

local function older(skipped, most)
  return call('ZREVRANGEBYSCORE', jobs, newest, '-inf', 'LIMIT', whole(skipped), most)
end

if state .. kind .. part == '' then
  return {0, call('ZCOUNT', jobs, '-inf', newest), older(offset, limit)}
end

local function matches(id)
  local its_state, its_kind, source, url = get(id, 'state', 'kind', 'source', 'url')
  return its_state and (state == '' or state == its_state or state == 'unfinished' and unfinished[its_state]) and
    (kind == '' or kind == its_kind) and string.find(string.lower(source .. ' ' .. url), part, 1, true)
end

local slice, found, page = older(0, SLICE), 0, {}
for _, id in ipairs(slice) do
  if matches(id) then
    if found >= offset and #page < limit then page[#page + 1] = id end
    found = found + 1
  end
end
return {slice[SLICE] or 0, found, page}
