signal('crawl')
return 0
