-- For each spool file, and the job whose unfinished download it is (or 0): whether it is needed.
local answers = {}
while more() do
  local file, id = take(), take()
  local needed = call('HEXISTS', key('spool'), file) == 1 or unfinished[get(id, 'state')] or
    call('EXISTS', key('relayed:' .. file)) == 1
  answers[#answers + 1] = needed and 1 or 0
end
return answers
