"""This package unpacks logs as people save them: compressed, in archives, or exported from a service."""
