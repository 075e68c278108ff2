"""This package reads the records that log services export and that log shippers send."""
