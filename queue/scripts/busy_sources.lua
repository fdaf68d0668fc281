local store, wanted = take(), take()
local lead = chain_name('refresh', store, '')
local sources = {}
for _, name in ipairs(call('SMEMBERS', key('chains'))) do
  if string.sub(name, 1, #lead + #wanted) == lead .. wanted then
    sources[#sources + 1] = string.sub(name, #lead + 1)
  end
end
return sources
