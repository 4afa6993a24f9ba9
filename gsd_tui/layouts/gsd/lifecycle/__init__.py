"""A project's life on GSD's layout: starting, adding to the plan, settling, pausing and shipping."""
