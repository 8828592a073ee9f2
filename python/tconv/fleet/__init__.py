"""tconv-fleet: tconv's commands, with their inputs imported on a Dask cluster."""
