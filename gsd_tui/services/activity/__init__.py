"""What has happened in a project, from git, the planning files and the runs."""
