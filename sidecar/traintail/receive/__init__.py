"""This package takes the logs that shippers send, as one more source."""
