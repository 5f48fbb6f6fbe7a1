"""The learners, each in a folder of its own, and the interface that they share."""
