"""Reports, each one HTML page that needs nothing else. See docs/reports.md."""
