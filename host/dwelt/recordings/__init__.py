"""Read the files that users bring: events and labels."""
