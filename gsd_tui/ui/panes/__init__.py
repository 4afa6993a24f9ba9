"""The widgets of the workbench. Each draws only the rows that are on screen."""
