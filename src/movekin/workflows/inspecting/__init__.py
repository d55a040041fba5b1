"""What `inspect` finds in a study or a model."""
