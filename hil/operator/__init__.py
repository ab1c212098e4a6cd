"""Who loads samples and carries out the timeline: the twin, a person or a served twin."""
