"""One module for each name that `cogbot bench` takes, with `run(data) -> Iterator[Figure]`."""
