"""A module for each model. Every `@experiment` in this folder is found and run by `cogbot reproduce`."""
