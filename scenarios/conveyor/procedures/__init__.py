"""What the conveyor station does with its instruments. The same code runs on every bench."""
