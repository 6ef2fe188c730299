"""The workbench, where a query is tried without storing or sending anything."""
