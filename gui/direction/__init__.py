"""The parts of the Direction page, and the list of macro inputs."""
