local answers = {}
while more() do
  local description = describe(take())
  if description[1] then answers[#answers + 1] = description end
end
return answers
