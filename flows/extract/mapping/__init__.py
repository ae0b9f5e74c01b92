"""Mapping of the columns of a source table to roles, such as `guest_id`. The entry point is `mapper.map_columns`."""
