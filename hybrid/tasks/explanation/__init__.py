"""Why a query has its probability. `task` puts the parts together, and `records` holds them."""
