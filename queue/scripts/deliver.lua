-- Appends fetch outcomes to the import queue, but for those of jobs that have moved on.
local function accept(id, run)
  local its_run, worker, host = get(id, 'run', 'worker', 'host')
  if not worker or its_run ~= run then return false end
  release(id, worker, host)
  set_state(id, 'importing')
  return true
end

while more() do
  local id, run, file, size, item = take(), take(), take(), take(), take()
  if accept(id, run) then
    send_to_import('small', {id, run, file, size, item, 0, ''})
    refer(file, 1)
    count('fetches', 1)
    count('fetched_bytes', size)
  end
end
return 0
