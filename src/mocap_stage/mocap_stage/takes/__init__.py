"""Recording a world, and replaying it."""
