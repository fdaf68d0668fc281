"""One module a benchmark; bench/run lists them."""
