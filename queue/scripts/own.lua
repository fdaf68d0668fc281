-- Ties these keys to one data folder, and answers with that folder.
call('SETNX', key('owner'), take())
return {call('GET', key('owner'))}
