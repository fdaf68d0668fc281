-- The oldest entries of a lane, each as {entry id, run, item, waits, problem, description}.
local lane, most, bytes_left = take(), take(), tonumber(take())
local answers = {}
for _, record in ipairs(call('XRANGE', key('import:' .. lane), '-', '+', 'COUNT', most)) do
  local entry = entry_of(record)
  bytes_left = bytes_left - entry[4]
  if bytes_left < 0 and #answers > 0 then break end
  answers[#answers + 1] = {record[1], entry[2], entry[5], entry[6], entry[7], describe(entry[1])}
end
return answers
