-- Answers {descriptions, withdrawn ids, backlog items, backlog bytes}. `received` is the number of
-- the last claim whose answer reached the worker.
local worker, received, most, per_host = take(), tonumber(take()), tonumber(take()), tonumber(take())
local held = key('held:' .. worker)
local SLICE = 2000

local function busy(host) return tonumber(call('HGET', key('busy'), host)) or 0 end

for _, id in ipairs(call('ZRANGEBYSCORE', held, '(' .. received, '+inf')) do give_back(id) end

-- A host's slow downloads are counted under another name, so that they leave room for its quick
-- ones. When that count is full too, one that can be resumed makes way, and waits there.
local function count_as_slow(id, resumable)
  local holder, host = get(id, 'worker', 'host')
  if holder ~= worker or string.sub(host, -5) == ' slow' then return end
  local slow = host .. ' slow'
  if busy(slow) < per_host then
    call('HINCRBY', key('busy'), slow, 1)
    free_turn(host)
    set(id, 'host', slow)
  elseif resumable == '1' and call('EXISTS', key('parked:' .. host)) == 1 then
    give_back(id)
    set(id, 'host', slow)
  end
end
while more() do count_as_slow(take(), take()) end

local withdrawn = call('LRANGE', key('withdrawn:' .. worker), 0, -1)
if #withdrawn > 0 then call('DEL', key('withdrawn:' .. worker)) end

local claimed = {}
for looked = 1, alive(worker) and SLICE or 0 do
  local first = #claimed < most and call('ZPOPMIN', key('fetch')) or {}
  local id = first[1]
  if not id then break end
  local host = get(id, 'host')
  if busy(host) >= per_host then
    call('ZADD', key('parked:' .. host), first[2], id)
  else
    call('HINCRBY', key('busy'), host, 1)
    call('ZADD', held, received + 1, id)
    call('HINCRBY', job_key(id), 'run', 1)
    call('HINCRBY', job_key(id), 'attempts', 1)
    set(id, 'worker', worker)
    set_state(id, 'fetching')
    claimed[#claimed + 1] = describe(id)
  end
  if looked == SLICE then signal('fetch') end
end

local backlog = call('HMGET', key('counts'), 'small_items', 'small_bytes')
return {claimed, withdrawn, backlog[1], backlog[2]}
