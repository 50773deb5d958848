"""`wallet trial`: trying each thing that a live agent does with a few dollars, through the usual queue."""
