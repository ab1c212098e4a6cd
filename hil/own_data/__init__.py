"""Training on the measurements of a user, and applying the model."""
