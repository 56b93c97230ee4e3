"""Reading a site: its pages, its crawl and its programme."""
