"""The routes, a module for each part of the control centre."""
