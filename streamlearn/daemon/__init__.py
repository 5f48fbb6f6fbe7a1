"""The running service: sources, the pipeline, the server and the query broker."""
